import pytest

from tests.support.workflows import make_policy, make_sample, make_workflow
from xai_core import api
from xai_core.domain.workflow import NextStep


@pytest.mark.parametrize(
    ("additional_count", "expected_step"),
    [(100, NextStep.DRAW_SAMPLE), (101, NextStep.REVIEW_QUEUE), (None, NextStep.REVIEW_QUEUE)],
)
def test_next_step_extends_sample_only_if_enough_cases_remain(additional_count, expected_step):
    policy = make_policy(threshold=None, additional_count=additional_count)
    workflow = make_workflow(
        summary=api.get_workflow("fast").summary,
        status_counts={"decided": 100, "open": 100},
        sample=make_sample(100),
        policy=policy,
    )
    assert workflow.next_step is expected_step
