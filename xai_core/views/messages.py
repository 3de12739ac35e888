"""Plain-text names and sentences about a case, for the dashboard and the terminal."""

from collections.abc import Collection
from pathlib import PurePath
from statistics import fmean

from xai_core.attribution.registry import METHODS
from xai_core.domain.agreement import Agreement, is_too_short
from xai_core.domain.case import Case
from xai_core.domain.profile import Profile
from xai_core.domain.progress import format_duration
from xai_core.views.formatting import format_count, format_number
from xai_core.views.units import format_features

NO_SINGLE_WORD = "No single word matters"
NOT_ASSESSED = "Agreement not assessed: this case has not been explained by every method."
NO_RISK_MODEL = "There is no error risk: none has been fitted for this model and these categories."
AGREEMENT_CAVEAT = "Agreement describes the explanations. It does not show that the label is right."
WATERFALL_NOTE = (
    "Read downwards: from the score of the masked text, each word’s bar moves it right "
    "(supports) or left (opposes), ending at the class score."
)
FAITHFULNESS_TITLE = "Which method does the model bear out?"
FAITHFULNESS_NOTE = (
    "Comprehensiveness is the mean fall in class score when the top 1%, 5%, 10%, 20% and 50% of "
    "words go: more is better. Sufficiency is the fall when only they stay: less is better. Gain "
    "is how far both beat random orders. Masking favours SHAP and occlusion, and deletion favours "
    "LIME, since each uses it. Nearly empty text is not neutral, so sufficiency under deletion "
    "flatters every ranking, random ones too."
)
STABILITY_TITLE = "Noise or disagreement?"
SHAP_SEED_NOTE = "SHAP’s seed only breaks ties, so its ceiling says nothing of its budget’s error."


def get_label_name(case: Case) -> str:
    """Return the display name of the label that users are shown for `case`."""
    return case.profile.taxonomy.get_display_name(case.prediction.displayed_label)


def get_target_name(case: Case) -> str:
    """Return the display name of the class that `case` explains."""
    return case.profile.taxonomy[case.target].name


def get_ranking_name(ranking: str) -> str:
    """Return the display name of `ranking`: a method key, CONSENSUS or RANDOM_RANKING."""
    return METHODS[ranking].display_name if ranking in METHODS else ranking.capitalize()


def format_method_name(case: Case, method: str) -> str:
    """Return the display name of `method`, marked if its explanation of `case` is provisional."""
    name = METHODS[method].display_name
    return f"{name} (provisional)" if case.explanations[method].is_provisional else name


def format_faithfulness_headers(perturbations: Collection[str]) -> list[str]:
    """Return a column header for each faithfulness metric under each of `perturbations`."""
    metrics = ("Comprehensiveness", "Sufficiency")
    return [f"{metric}, {perturbation}" for metric in metrics for perturbation in perturbations]


def format_cost(pass_count: float, seconds: float | None) -> str:
    """Describe work of `pass_count` forward passes and, if they are known, `seconds`."""
    duration = f", or {format_duration(seconds)} here" if seconds else ""
    return f"That takes about {round(pass_count, -1):,.0f} passes of the model{duration}."


def format_time_needed(classify_count: int, explain_count: int, seconds: float) -> str:
    """Describe a study's remaining work: `classify_count` and `explain_count` in `seconds`."""
    if not (classify_count or explain_count):
        return "Nothing is left to do."
    return (
        f"{classify_count:,} to classify and {explain_count:,} to explain: "
        f"about {format_duration(seconds)}. You can stop at any time, and resume."
    )


def format_true_labels(case: Case) -> str:
    """Return the first true label of `case`, which must have one, and any others of its text."""
    classes = case.profile.taxonomy.classes_by_key
    labels = dict.fromkeys((*case.true_labels, *case.listed_labels))
    first, *others = (classes[label].name if label in classes else label for label in labels)
    return f"{first} (also listed as {', '.join(others)})" if others else first


def format_provenance(profile: Profile) -> str:
    """Return the model and settings of `profile` in one line."""
    checkpoint = profile.checkpoint
    return (
        f"Profile {profile.name}: {PurePath(checkpoint.id).name} at {checkpoint.revision[:7]}, "
        f"taxonomy {profile.taxonomy.name}, budget {profile.budget:,}, {profile.precision}"
    )


def is_negligible(case: Case, method: str) -> bool:
    """Return whether every value of `method` for `case` is below the method's noise level."""
    return max(map(abs, case.explanations[method].values)) < METHODS[method].negligible_value


def format_shared_features(case: Case, agreement: Agreement) -> str:
    """Name the features of `case` that are in every top-k set of `agreement`."""
    if not agreement.common_indices:
        return f"No {case.unit} is in every method’s list."
    names = format_features(case.features, agreement.common_indices)
    return f"In every method’s list: {names.removesuffix('.')}."


def format_agreement_summary(case: Case, k: int) -> str:
    """Describe the top-`k` agreement of `case`, or the reason that it has none."""
    feature_count = len(case.features)
    if is_too_short(feature_count, k):
        return (
            f"Too short to judge: with {format_count(feature_count, f'distinct {case.unit}')}, "
            f"any two Top-{k} lists would nearly coincide."
        )
    if (agreement := case.agreement(k)) is None:
        return "Agreement needs two or more methods."
    overlap_size = fmean(2 * k * jaccard / (1 + jaccard) for jaccard in agreement.pairs.values())
    return (
        f"On average, two methods share {overlap_size:.1f} of their top {k} {case.unit}s; "
        f"two random lists would share {k * k / feature_count:.1f}. "
        f"That is a mean Jaccard of {agreement.mean:.2f} against {agreement.chance:.2f} by chance, "
        f"and an adjusted agreement of {format_number(agreement.adjusted)} "
        "(0 is chance, 1 is identical)."
    )
