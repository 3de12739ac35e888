"""A profile's settings, hypotheses and measured accuracy."""

import streamlit as st

from xai_core.analysis.accuracy import compute_study_confusion_matrix
from xai_core.application import get_application
from xai_core.domain.profile import Profile
from xai_core.domain.risk import RiskModel
from xai_core.domain.study import Study
from xai_core.ui.components.display import escape_markdown
from xai_core.views.messages import NO_RISK_MODEL
from xai_core.views.risk_messages import format_risk


def render_profile_details(profile: Profile) -> None:
    """Show the settings of `profile` as a list, and its hypotheses as a table."""
    taxonomy, checkpoint = profile.taxonomy, profile.checkpoint
    sentences = [
        f"The model is {checkpoint.id}, at revision {checkpoint.revision[:7]}.",
        f"SHAP and LIME each have a budget of {profile.budget:,} altered texts.",
    ]
    if taxonomy.residual_class:
        sentences.append(
            f"The label is {taxonomy.residual_class.name} when no class "
            f"reaches {taxonomy.fit_threshold:g}."
        )
    if taxonomy.scope:
        sentences.append(
            f"No category fits when “{taxonomy.scope.hypothesis}” scores under "
            f"{taxonomy.scope.threshold:g}."
        )
    if study := get_application().studies.find_evaluation_study(profile):
        sentences.append(_format_accuracy(study))
    sentences.append(_format_risk_model(get_application().risks.get_model(profile)))
    st.markdown("\n".join(f"- {escape_markdown(sentence)}" for sentence in sentences))
    rows = [
        {"Class": escape_markdown(category.name), "Hypothesis": escape_markdown(hypothesis)}
        for category in taxonomy.classes
        for hypothesis in category.hypotheses
    ]
    st.table(rows, border="horizontal")


def _format_risk_model(model: RiskModel | None) -> str:
    if model is None:
        return NO_RISK_MODEL
    return (
        f"Error risk model: {model.source.rstrip('.')}. "
        f"A risk of {format_risk(model.high_risk_threshold)} or more is flagged."
    )


def _format_accuracy(study: Study) -> str:
    matrix = compute_study_confusion_matrix(study.summary)
    recalls = ", ".join(
        f"{category.name} {matrix.estimate_recall(category.key).value:.0%}"
        for category in study.profile.taxonomy.classes
    )
    return (
        f"On {matrix.case_count:,} corpus abstracts, macro-F1 is {matrix.macro_f1.value:.2f}. "
        f"The share of each class that it finds: {recalls}."
    )
