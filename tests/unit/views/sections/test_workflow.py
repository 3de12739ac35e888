from dataclasses import replace

import pytest

from tests.support.factories import make_case, make_study
from tests.support.workflows import make_policy, make_sample, make_workflow
from xai_core.metrics.intervals import Estimate, estimate_proportion
from xai_core.metrics.kappa import Kappa
from xai_core.views.sections.workflow import (
    BLIND_NOTICE,
    build_quality_sections,
    format_standing,
    list_flow_counts,
)
from xai_core.views.sections.workflow_methods import build_methods_section


@pytest.fixture
def workflow(application):
    """204 records: 2 left out, 2 duplicates, and 200 cases with a reviewed sample of 100."""
    case = make_case(methods=(), profile=application.studies.get_manifest("fast")[0].profile)
    return make_workflow(
        make_study([case] * 202, problems=[("a", "Empty."), ("b", "Empty.")]),
        status_counts={"decided": 97, "disputed": 2, "escalated": 1, "accepted": 59, "open": 41},
        sample=make_sample(100, a=0, b=0),
        policy=make_policy(),
        kappa=Kappa("cohen", Estimate(0.72, 100, 0.61, 0.83), 0.8, 2),
        model_accuracy=estimate_proportion(80, 100),
        final_accuracy=Estimate(0.99, 61, 0.96, 0.998),
    )


def test_list_flow_counts_follows_study_from_import_to_final(workflow):
    values = [count.value for count in list_flow_counts(workflow)]
    assert values == ["204", "2", "202", "100", "3", "59", "41", "156"]


def test_blind_review_withholds_disputes_accuracy_kappa_and_methods(workflow):
    workflow = replace(workflow, sample=make_sample(100, 99, a=1))
    counts = {count.name: count.value for count in list_flow_counts(workflow)}
    assert counts["Disputes"] == "–"
    assert counts["To review"] == "44"
    assert [section.summary for section in build_quality_sections(workflow)] == [BLIND_NOTICE]
    assert build_methods_section(workflow, []).summary == BLIND_NOTICE


def test_format_standing_without_policy_denies_certified_rate():
    workflow = make_workflow(status_counts={"not flagged": 7, "open": 3})
    assert "7 kept the model's label unread, with no certified" in format_standing(workflow)


def test_build_quality_sections_separates_both_accuracies(workflow):
    accuracy, kappa = build_quality_sections(workflow)
    assert accuracy.tables[0].rows == [
        ["The model's labels", "80%, likely between 71% and 87%", "100"],
        ["Final labels so far", "99%, likely between 96% and 100%", "61"],
    ]
    assert kappa.summary.startswith("They show substantial agreement")
    assert "Cohen's kappa is 0.72, likely between 0.61 and 0.83." in kappa.summary


def test_build_quality_sections_of_small_sample_gives_no_figure(workflow):
    estimate = estimate_proportion(4, 5)
    kappa = Kappa("cohen", estimate, 0.8, 2)
    workflow = replace(workflow, model_accuracy=estimate, final_accuracy=estimate, kappa=kappa)
    accuracy, kappa = build_quality_sections(workflow)
    assert [row[1] for row in accuracy.tables[0].rows] == ["too few to tell"] * 2
    assert "%" not in accuracy.summary + kappa.summary


def test_build_quality_sections_counts_sampled_cases_without_reference(workflow):
    workflow = replace(workflow, model_accuracy=estimate_proportion(80, 97))
    assert "without the 3 disputed" in build_quality_sections(workflow)[0].note


def test_build_quality_sections_with_one_verdict_leaves_kappa_undefined(workflow):
    workflow = replace(workflow, kappa=Kappa("fleiss", Estimate(None, 20), 1.0, 3))
    assert "Fleiss' kappa is undefined" in build_quality_sections(workflow)[1].summary


def test_build_methods_section_reports_settings_and_results(workflow):
    section = build_methods_section(workflow, [])
    for expected in (
        "we read 204 records and left out 2",
        f"The model {workflow.summary.profile.checkpoint.id} (revision 8e7e5af)",
        "202 abstracts (200 distinct texts)",
        "100 abstracts was assigned to 2 reviewers",
        "Cohen's kappa was 0.72 (95% CI 0.61 to 0.83; n = 100)",
        "120 labels with a risk up to 25%, the error rate was at most 10%",
        "59 were accepted unread under that bound and 44 were still without a final label",
    ):
        assert expected in section.summary
    assert "unfinished" in section.warning


def test_build_methods_section_omits_steps_that_were_not_taken(workflow):
    workflow = replace(
        workflow, policy=make_policy(is_lapsed=True), sample=make_sample(), kappa=None
    )
    paragraph = build_methods_section(workflow, []).summary
    assert "Learn then Test" not in paragraph
    assert "random sample" not in paragraph
