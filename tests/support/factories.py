"""Cases and studies built without a model."""

from dataclasses import replace

import numpy as np

from tests.support.texts import ABSTRACT
from xai_core.domain.case import Case
from xai_core.domain.explanation import DEFAULT_METHODS, Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.results import CaseResults
from xai_core.domain.study import Study, StudyManifest
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request


def make_case(
    text=ABSTRACT, *, scores=None, methods=DEFAULT_METHODS, profile=None, seed=0, **fields
):
    """Return a case with class `scores` (others 0.01) and random explanations for `methods`.

    `fields` replace those of the `Case`.
    """
    profile = profile or load_profile()
    taxonomy, scores = profile.taxonomy, {"neoplasms": 0.9} if scores is None else scores
    request = create_request(text, profile, methods=methods, seed=seed)
    outputs = dict.fromkeys(taxonomy.output_keys, 0.99)
    for category in taxonomy.scored_classes:
        outputs |= dict.fromkeys(category.hypotheses, scores.get(category.key, 0.01))
    generator = np.random.default_rng(int(request.case_id, 16))
    explanations = {
        method: Explanation(
            tuple((generator.normal(size=len(request.features)) / 10).tolist()),
            base=0.1 if method == "shap" else None,
        )
        for method in request.methods
    }
    results = CaseResults(
        explanations=explanations, stop_word_indices=request.features.stop_word_indices
    )
    case = Case.from_prediction(request, Prediction(taxonomy, outputs))
    return replace(case, **{"results": results} | fields)


def make_study(cases, *, problems=(), **manifest_fields):
    """Return a finished study whose sample is the explained `cases`."""
    cases = tuple(replace(case, is_sampled=case.is_explained) for case in cases)
    defaults = {
        "name": "ward",
        "profile": cases[0].profile if cases else load_profile(),
        "seed": 0,
        "source": "ward.csv",
        "input_digest": "",
        "record_count": len(cases) + len(problems),
        "explain_count": sum(case.is_sampled for case in cases),
        "checks": (),
        "command": "",
    }
    manifest = StudyManifest(**defaults | manifest_fields)
    return Study(manifest=manifest, cases=cases, problems=tuple(problems))
