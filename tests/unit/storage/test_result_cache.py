import textwrap
from dataclasses import replace

import pytest

from tests.support.pipelines import create_pipeline, record_calls
from tests.support.texts import ABSTRACT
from xai_core.attribution.registry import METHODS
from xai_core.checks.registry import CHECKS
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.services import steps
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.requests import create_request
from xai_core.services.step_runner import StepRunner
from xai_core.storage.disk_cache import DiskCache

ALL_STEPS = {*DEFAULT_METHODS, "stability", "patterns"}
STOCHASTIC_STEPS = {"shap", "lime", "stability", "patterns"}


@pytest.fixture
def case_request(fake_profile):
    return create_request(ABSTRACT, fake_profile, checks=["stability", "patterns"])


def replace_profile(case, **fields):
    return replace(case.request, profile=replace(case.profile, **fields))


def reword_class(case, class_key):
    classes = tuple(
        replace(category, hypotheses=("It is something else.",))
        if category.key == class_key
        else category
        for category in case.profile.taxonomy.classes
    )
    taxonomy = replace(case.profile.taxonomy, classes=classes)
    return replace(replace_profile(case, taxonomy=taxonomy), target=case.target)


REQUEST_CHANGES = {
    "text": (lambda case: replace(case.request, text=f"{case.text} Melanoma"), ALL_STEPS),
    "revision": (
        lambda case: replace_profile(
            case, checkpoint=replace(case.profile.checkpoint, revision="2")
        ),
        ALL_STEPS,
    ),
    "precision": (lambda case: replace_profile(case, precision="float16"), ALL_STEPS),
    "target": (lambda case: replace(case.request, target=case.prediction.ranking[1]), ALL_STEPS),
    "target_hypothesis": (lambda case: reword_class(case, case.target), ALL_STEPS),
    "other_hypothesis": (
        lambda case: reword_class(case, case.prediction.ranking[1]),
        {"stability", "patterns"},
    ),
    "seed": (lambda case: replace(case.request, seed=5), STOCHASTIC_STEPS),
    "budget": (lambda case: replace_profile(case, budget=64), STOCHASTIC_STEPS),
    "profile_name": (lambda case: replace_profile(case, name="renamed"), set()),
}


def test_repeated_request_after_restart_makes_no_model_call(fake_profile, fake_classifier):
    request = create_request(ABSTRACT, fake_profile, checks=CHECKS)
    expected = create_pipeline().run_request(request)
    assert expected.findings.keys() == CHECKS.keys()
    assert fake_classifier.calls
    fake_classifier.calls.clear()
    assert create_pipeline().find_case(request) == expected
    assert create_pipeline().run_request(request) == expected
    assert not fake_classifier.calls


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(textwrap.wrap(ABSTRACT, 40)) + "\r\n",
        ABSTRACT.replace(" ", "\u00a0"),
        ABSTRACT.replace("carcinoma", "car\u00adci\u00ad\nnoma"),
    ],
    ids=["hard_wraps", "no_break_spaces", "soft_hyphens"],
)
def test_equivalent_text_hits_cache(fake_profile, fake_classifier, text):
    expected = create_pipeline().run_request(create_request(ABSTRACT, fake_profile))
    fake_classifier.calls.clear()
    assert create_pipeline().run_request(create_request(text, fake_profile)) == expected
    assert not fake_classifier.calls


@pytest.mark.parametrize("part", REQUEST_CHANGES)
def test_changed_key_part_reruns_only_dependent_steps(
    case_request, fake_classifier, monkeypatch, part
):
    change_request, expected_steps = REQUEST_CHANGES[part]
    pipeline = create_pipeline()
    case = pipeline.run_request(case_request)
    step_calls = record_calls(monkeypatch, StepRunner, "run_step")
    pipeline.run_request(change_request(case))
    assert {step.spec.key for *_, step in step_calls} == expected_steps
    fake_classifier.calls.clear()
    assert pipeline.run_request(case_request) == case
    assert not fake_classifier.calls


@pytest.mark.parametrize("part", ["revision", "precision"])
def test_changed_model_reuses_no_pass(case_request, fake_classifier, part):
    case = create_pipeline().run_request(replace(case_request, methods=(), checks=()))
    create_pipeline().run_request(REQUEST_CHANGES[part][0](case))
    assert fake_classifier.pass_count == 2 * len(case.profile.taxonomy.output_keys)


@pytest.mark.parametrize(
    ("key", "expected_steps"),
    [
        ("lime", {"lime", "stability", "patterns"}),
        ("occlusion", {"occlusion", "patterns"}),
        ("integrated_gradients", set()),
        ("stability", {"stability"}),
        ("engine", ALL_STEPS),
    ],
)
def test_raised_version_reruns_only_dependent_steps(
    case_request, fake_classifier, monkeypatch, key, expected_steps
):
    create_pipeline().run_request(case_request)
    pass_count = fake_classifier.pass_count
    if key == "engine":
        monkeypatch.setattr(steps, "ENGINE_VERSION", steps.ENGINE_VERSION + 1)
    else:
        registry = METHODS if key in METHODS else CHECKS
        monkeypatch.setitem(registry, key, replace(registry[key], version=99))
    step_calls = record_calls(monkeypatch, StepRunner, "run_step")
    create_pipeline().run_request(case_request)
    assert {step.spec.key for *_, step in step_calls} == expected_steps
    assert fake_classifier.pass_count == (2 * pass_count if key == "engine" else pass_count)


@pytest.mark.parametrize("has_partial_case", [False, True])
@pytest.mark.parametrize(
    ("first_methods", "second_methods"),
    [(("lime",), DEFAULT_METHODS), (DEFAULT_METHODS, ("lime",))],
)
def test_check_is_not_reused_for_other_methods(
    fake_profile, first_methods, second_methods, has_partial_case
):
    pipeline = create_pipeline()
    request = create_request(ABSTRACT, fake_profile, methods=first_methods, checks=["faithfulness"])
    first = pipeline.run_request(request)
    second = pipeline.run_request(
        replace(request, methods=second_methods), first if has_partial_case else None
    )
    assert second.findings["faithfulness"].methods == second_methods


def test_randomized_model_passes_are_not_reused_for_real_model(fake_profile, tmp_path):
    pipeline = create_pipeline()
    request = create_request(ABSTRACT, fake_profile, methods=["occlusion"], checks=["sanity"])
    case = pipeline.run_request(request)
    assert case.findings["sanity"].jaccard["occlusion"][-1] < 1
    request = create_request(ABSTRACT, fake_profile, methods=["shap"])
    assert pipeline.run_request(request) == create_pipeline(tmp_path / "empty").run_request(request)


def test_erased_text_is_not_cached(case_request, home):
    pipeline = ExplanationPipeline(DiskCache(home / "cache"), is_erased=lambda _: True)
    assert pipeline.run_request(case_request).is_complete
    assert pipeline.find_case(case_request) is None
