import random

import pytest

from benchmarks.agreement_signals import ExplainedRow, SampleRow, analyze_signal, compute_signals

VALUES = (6.0, 5.0, 4.0, 3.0, 2.0, 0.0)
ROW = ExplainedRow(
    "test:0",
    [True, False, False, False, False, False],
    {"shap": VALUES, "lime": VALUES, "occlusion": (-6.0, 5.0, 4.0, 3.0, 0.0, 2.0)},
)


@pytest.fixture(scope="module")
def sample():
    generator = random.Random(0)
    risks = [generator.uniform(0.05, 0.95) for _ in range(200)]
    return [
        SampleRow(str(index), generator.random() < risk, index % 2 == 0, risk, 100)
        for index, risk in enumerate(risks)
    ]


def test_compute_signals_known_values_match_definitions():
    assert compute_signals(ROW) == pytest.approx(
        {
            "signed_agreement": (1 + 3 / 5 + 3 / 5) / 3,
            "own_branch_fraction": 6 / 20,
            "concept_agreement": (1 + 4 / 6 + 4 / 6) / 3,
        }
    )


@pytest.mark.parametrize(("error_mean", "expected"), [(-1, True), (1, False)])
def test_analyze_signal_independent_evidence_adds_only_if_lower_in_errors(
    sample, error_mean, expected
):
    generator = random.Random(1)
    values = [generator.gauss(error_mean if row.is_error else 0) for row in sample]
    assert analyze_signal(sample, values).adds_to_risk is expected


def test_analyze_signal_noisy_copy_of_risk_does_not_add(sample):
    generator = random.Random(1)
    values = [generator.gauss(-row.error_risk, 0.2) for row in sample]
    assert not analyze_signal(sample, values).adds_to_risk
