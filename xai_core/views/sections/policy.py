"""A study's acceptance policy, and the review effort that it saves."""

from collections.abc import Sequence
from math import ceil

from xai_core.domain.policy import AcceptancePolicy
from xai_core.views.formatting import format_count, join_sentences
from xai_core.views.sections.base import Section, Table
lazy from xai_core.views.figures.effort import plot_effort

POLICY_TITLE = "Which labels are safe to accept unread?"

_NO_POLICY = "No acceptance policy is set, so no error rate is certified."
_LAPSED = (
    "The policy for an error rate of {rate} has lapsed, and accepts nothing: the risk model, the "
    "study's abstracts or a reference label changed after it was set. Set it again."
)
_BOUND_NOTE = (
    "The bound is on the accepted labels together, not on each one. It treats the reference labels "
    "as right, and holds if the sample's size was not chosen by looking at its errors."
)
_PLOT_NOTE = "The plot shows what is left when the riskiest abstracts are reviewed first."


def build_policy_section(
    policy: AcceptancePolicy | None,
    risks: Sequence[float] = (),
    sample: Sequence[tuple[float, bool]] = (),
    *,
    is_blind: bool = False,
) -> Section:
    """Build the section on `policy`, which is None for a study that has none.

    Args:
        policy: The stored policy, even if it certified nothing or has lapsed.
        risks, sample: Those of the study's `References`. Without a finite risk, there is no plot.
        is_blind: Whether a blind review is in progress, which withholds the sample's errors.
    """
    has_plot = any(risk <= 1 for risk in risks)
    is_active = policy is not None and policy.active_threshold is not None
    visible_sample = () if is_blind else sample
    return Section(
        POLICY_TITLE,
        format_policy_summary(policy),
        [_build_evidence_table(policy, is_blind)] if policy and is_active else [],
        plot_figure=(lambda: plot_effort(risks, visible_sample, policy)) if has_plot else None,
        note=join_sentences(_BOUND_NOTE if is_active else "", _PLOT_NOTE if has_plot else ""),
    )


def format_policy_summary(policy: AcceptancePolicy | None) -> str:
    """State which labels `policy` accepts and at what bound, or else why it accepts none."""
    if policy is None:
        return _NO_POLICY
    if policy.is_lapsed:
        return _LAPSED.format(rate=format_rate(policy.max_error))
    if policy.threshold is None:
        return (
            f"No label can be accepted at an error rate of {format_rate(policy.max_error)}. "
            f"{_format_obstacle(policy)}"
        )
    return (
        f"The policy accepts {policy.accepted_count:,} of "
        f"{format_count(policy.case_count, 'label')} "
        f"({policy.accepted_count / policy.case_count:.0%}): those with an error risk up to "
        f"{format_rate(policy.threshold)}. With 95% confidence, at most "
        f"{format_bound(policy)} of them are wrong."
    )


def format_rate(rate: float) -> str:
    """Format `rate` as a percentage with up to three significant digits."""
    return f"{rate * 100:.3g}%"


def format_bound(policy: AcceptancePolicy) -> str:
    """Format the certified bound of `policy`, rounded up so that it remains a bound."""
    bound = policy.max_error if policy.error_upper_bound is None else policy.error_upper_bound
    return format_rate(min(policy.max_error, ceil(round(bound * 1000, 6)) / 1000))


def _format_obstacle(policy: AcceptancePolicy) -> str:
    is_all_fitted = not policy.sample_size and (policy.uses_file_labels or policy.drawn_count > 0)
    cause = "The risk model was fitted on all its labelled abstracts, so none can test it."
    if is_all_fitted and policy.uses_file_labels:
        return f"{cause} Use a risk model that was fitted on another study."
    if policy.additional_count is None:
        return (
            "The checked labels are wrong too often to certify that, and a larger sample is "
            "unlikely to help. Allow a higher error rate, or review them all."
        )
    needed = f"about {policy.additional_count:,} more"
    undrawn_count = 0 if policy.uses_file_labels else policy.case_count - policy.drawn_count
    advice = f"Review {needed} at random, then set the policy again."
    if policy.additional_count > undrawn_count:
        advice = (
            f"The study is too small: that needs {needed} with a reference label, and "
            f"{undrawn_count or 'none'} {'is' if undrawn_count < 2 else 'are'} left. Allow a "
            "higher error rate, or review them all."
        )
    return join_sentences(cause if is_all_fitted else "", advice)


def _build_evidence_table(policy: AcceptancePolicy, is_blind: bool) -> Table:
    source = "labels in the file" if policy.uses_file_labels else "the random sample"
    rows = [
        ["Highest error rate allowed", format_rate(policy.max_error)],
        [f"Abstracts checked, from {source}", f"{policy.sample_size:,}"],
        ["Of those, within the accepted risk", f"{policy.accepted_sample_size:,}"],
        ["Of those, wrong", "hidden" if is_blind else f"{policy.accepted_error_count:,}"],
        ["Set (UTC)", policy.time.replace("T", " ")[: len("YYYY-MM-DD hh:mm")]],
    ]
    return Table([], rows)
