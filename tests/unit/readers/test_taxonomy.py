import math

import pytest

from xai_core.domain.flags import compute_prediction_flags
from xai_core.domain.prediction import Prediction
from xai_core.errors import InputError
from xai_core.readers.taxonomy import load_taxonomy, parse_taxonomy
from xai_core.services.profiles import load_profile

TWO_CLASSES = '[classes.a]\nhypotheses = ["x"]\n[classes.b]\nhypotheses = ["y"]\n'
INVALID_TAXONOMIES = [
    ("[classes", "line 1|end of document"),
    ('name = "x"', "missing required field `classes`"),
    ('[classes.a]\nhypotheses = ["x"]', "two or more classes"),
    ('template = "none"\n' + TWO_CLASSES, "exactly once"),
    ("fit_threshold = 5\n" + TWO_CLASSES, "<= 1 - at `fit_threshold`"),
    ("fit_threshold = true\n" + TWO_CLASSES, "got `bool` - at `fit_threshold`"),
    (TWO_CLASSES + '[scope]\nhypothesis = "x"', "field `threshold` - at `scope`"),
    (TWO_CLASSES + '[classes.c]\nhypothesis = ["z"]', r"unknown field `hypothesis` in \[classes.c"),
    (TWO_CLASSES + '[classes.c]\nhypotheses = "z"', "Expected `array`"),
    (TWO_CLASSES + '[classes.c]\nhypotheses = [" "]', "empty hypothesis"),
    (TWO_CLASSES + "[classes.c]\nhypotheses = []", "needs 'hypotheses'"),
    (TWO_CLASSES + "[classes.c]\ncatch_all = true", "set 'fit_threshold'"),
    (TWO_CLASSES + '[classes.none]\nhypotheses = ["z"]', "needs another key"),
    (TWO_CLASSES + f"[classes.c]\nhypotheses = {['z'] * 199}", "201 hypotheses.*limit is 200"),
    (TWO_CLASSES + f"[classes.c]\nhypotheses = {['z' * 1001]}", "1,000 characters"),
    (TWO_CLASSES + "#" * 2**18, "256 KB"),
    ("a = " + "[" * 5000, "cannot be used"),
]


@pytest.mark.parametrize(
    ("content", "cause"), INVALID_TAXONOMIES, ids=[cause for _, cause in INVALID_TAXONOMIES]
)
def test_load_taxonomy_invalid_file_raises_with_name_and_cause(tmp_path, content, cause):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(InputError, match=f"mine.toml .*(?:{cause})"):
        load_taxonomy(tmp_path / "mine.toml")


def test_load_taxonomy_unknown_name_lists_built_in_names():
    with pytest.raises(InputError, match="not a file, nor one of fast, paper"):
        load_taxonomy("slow")


@pytest.mark.parametrize(
    ("name", "scope_output", "scores", "expected_label", "expected_flags"),
    [
        ("fast", 0.9, {"nervous": 0.8}, "nervous", []),
        ("fast", 0.9, {"nervous": 0.8, "digestive": 0.78}, "nervous", ["near_tie"]),
        ("fast", 0.9, {"nervous": 0.3}, "general", ["catch_all_label"]),
        ("fast", 0.001, {"nervous": 0.9}, None, ["no_category_fits"]),
        ("paper", None, {"nervous": 0.3}, "nervous", []),
        ("paper", None, {"general": 0.3}, "general", ["catch_all_label"]),
        ("paper", None, {"nervous": 0.02}, "nervous", ["no_category_fits"]),
    ],
)
def test_load_taxonomy_built_in_thresholds_give_expected_label_and_flags(
    name, scope_output, scores, expected_label, expected_flags
):
    taxonomy = load_taxonomy(name)
    outputs = dict.fromkeys(taxonomy.output_keys, 0.01)
    for class_key, score in scores.items():
        outputs |= dict.fromkeys(taxonomy[class_key].hypotheses, score)
    if taxonomy.scope:
        outputs[taxonomy.scope.hypothesis] = scope_output
    prediction = Prediction(taxonomy, outputs)
    assert prediction.label == expected_label
    assert [flag.name for flag in compute_prediction_flags(prediction)] == expected_flags


def test_load_taxonomy_paper_scores_are_means_of_five_hypotheses():
    taxonomy = load_taxonomy("paper")
    assert len(taxonomy.output_keys) == 25
    outputs = dict.fromkeys(taxonomy.output_keys, 0.0)
    outputs |= zip(taxonomy["digestive"].hypotheses, [1, 0.5, 0.5, 0, 0], strict=True)
    prediction = Prediction(taxonomy, outputs)
    assert prediction.scores["digestive"] == pytest.approx(0.4)
    assert prediction.softmax["digestive"] == pytest.approx(math.exp(0.4) / (math.exp(0.4) + 4))


def test_load_profile_changed_budget_marks_name_as_modified():
    assert load_profile("paper", budget=1000).name == "paper"
    assert load_profile("paper", budget=250).name == "paper (modified)"


def test_load_profile_budget_over_limit_raises():
    with pytest.raises(InputError, match="16 to 5,000"):
        load_profile("fast", budget=10**12)


@pytest.mark.parametrize("number", ["0", "1", "1.0"])
def test_parse_taxonomy_keeps_number_type(number):
    scope = f'[scope]\nhypothesis = "x"\nthreshold = {number}\n'
    taxonomy = parse_taxonomy("a.toml", f"fit_threshold = {number}\n{scope}{TWO_CLASSES}".encode())
    assert repr(taxonomy.fit_threshold) == number
    assert repr(taxonomy.scope.threshold) == number


def test_parse_taxonomy_applies_template_and_default_names():
    taxonomy = parse_taxonomy("mine.toml", f'\ufefftemplate = "On {{}}."\n{TWO_CLASSES}'.encode())
    assert taxonomy.name == "mine"
    assert taxonomy["a"].name == "a"
    assert taxonomy["a"].hypotheses == ("On x.",)
