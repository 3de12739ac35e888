"""An acceptance policy: the error risk up to which a study's labels are accepted unread."""

from msgspec import Struct, field


class AcceptancePolicy(Struct, frozen=True, kw_only=True):
    """The result of certifying one study at `max_error`. Each `name=` is a stored key.

    Attributes:
        threshold: Labels with at most this error risk are accepted. None if none is certified.
        error_upper_bound: The 95% upper bound on the error rate of the accepted labels.
        accepted_count: The distinct cases at or under `threshold`.
        case_count: The study's distinct classified cases.
        sample_size: The cases with a reference label that the bound rests on.
        accepted_sample_size, accepted_error_count: Those of them under `threshold`, and the errors
            among those.
        additional_count: Without a threshold, about how many more cases to review at random.
            None if more reviews are unlikely to certify one.
        uses_file_labels: Whether the references are the file's labels, and not a review sample.
        drawn_count: The length of the review sample's prefix that was used.
        risk_model_id, state_digest: Identify the risk model, and the risks and references. The
            policy lapses when they change.
        time: When it was set: UTC, in ISO 8601.
        is_lapsed: Set on loading. A lapsed policy accepts nothing.
    """

    max_error: float = field(name="max_error")
    threshold: float | None = field(name="threshold")
    error_upper_bound: float | None = field(name="error_upper_bound")
    accepted_count: int = field(name="accepted_count")
    case_count: int = field(name="case_count")
    sample_size: int = field(name="sample_size")
    accepted_sample_size: int = field(name="accepted_sample_size")
    accepted_error_count: int = field(name="accepted_error_count")
    additional_count: int | None = field(name="additional_count")
    uses_file_labels: bool = field(name="uses_file_labels")
    drawn_count: int = field(name="drawn_count")
    risk_model_id: str = field(name="risk_model")
    state_digest: str = field(name="state")
    time: str = field(name="time")
    is_lapsed: bool = field(default=False, name="lapsed")

    @property
    def active_threshold(self) -> float | None:
        return None if self.is_lapsed else self.threshold
