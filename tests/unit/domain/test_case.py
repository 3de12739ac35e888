from dataclasses import replace

from tests.support.factories import make_case
from xai_core.domain.agreement import AgreementThreshold

MAXIMUM_THRESHOLD = AgreementThreshold(
    percentile=20, value=1.0, study_name="ward", case_count=20, is_calibrated=True
)


def get_flag_names(case):
    return [flag.name for flag in case.flags]


def test_case_id_matches_format_1():
    assert make_case("Melanoma").id == "1e97d3e489a36db0"


def test_flags_close_scores_include_near_tie():
    assert get_flag_names(make_case(scores={"neoplasms": 0.9, "nervous": 0.86})) == ["near_tie"]
    assert get_flag_names(make_case(scores={"neoplasms": 0.9, "nervous": 0.84})) == []


def test_low_agreement_requires_threshold_all_methods_and_top_class():
    case = make_case(agreement_threshold=MAXIMUM_THRESHOLD)
    assert get_flag_names(case) == ["low_agreement"]
    assert not replace(case, agreement_threshold=None).flags
    assert not make_case(methods=("shap", "lime"), agreement_threshold=MAXIMUM_THRESHOLD).flags
    assert not replace(case, computed_request=replace(case.request, target="nervous")).flags
