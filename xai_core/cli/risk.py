"""The `risk` commands."""

import json
from argparse import Namespace

from xai_core import api
from xai_core.application import get_application
from xai_core.cli.output import print_stderr, print_stdout
from xai_core.domain.risk import FEATURE_NAMES
from xai_core.export.workflow_records import build_risk_model_record
from xai_core.metrics.intervals import Estimate
from xai_core.views.formatting import format_count, format_interval, format_number
from xai_core.views.sections.base import Section, Table
lazy from xai_core.cli.sections import print_sections
lazy from xai_core.views.sections.risk_model import build_risk_model_section

_LAPSE_NOTICE = "A policy that was certified under another risk model has lapsed."


def fit_model(options: Namespace) -> None:
    """Fit a risk model to the study in `options`, print it, and with `options.adopt`, use it."""
    model = api.fit_risk_model(options.name)
    if options.adopt:
        api.adopt_risk_model(options.name, model)
    if options.json:
        print_stdout(json.dumps(build_risk_model_record(model)))
    else:
        print_sections([build_risk_model_section(model)])
    if options.adopt:
        print_stderr(
            f"Adopted it for every case with the model and taxonomy of '{options.name}'. "
            f"{_LAPSE_NOTICE}"
        )
    else:
        print_stderr("Nothing has changed. To use this risk model, add --adopt.")


def show_model(options: Namespace) -> None:
    """Print the risk model that the study in `options` uses."""
    model = _find_model(options.name)
    if options.json:
        print_stdout(json.dumps(build_risk_model_record(model) if model else None))
    elif model:
        print_sections([_build_coefficient_section(model)])
    else:
        print_stdout(
            f"The study '{options.name}' has no risk model. "
            "Fit one with 'xai-audit risk fit STUDY --adopt'."
        )


def reset_model(options: Namespace) -> None:
    """Return the study in `options` to the bundled risk model, or to none."""
    api.adopt_risk_model(options.name, None)
    state = "the bundled risk model" if _find_model(options.name) else "no risk model"
    print_stderr(f"The study '{options.name}' uses {state}. {_LAPSE_NOTICE}")


def _find_model(study_name: str) -> api.RiskModel | None:
    manifest, _ = get_application().studies.get_manifest(study_name)
    return manifest.profile.risk_model


def _build_coefficient_section(model: api.RiskModel) -> Section:
    figures, coefficients = model.figures, model.coefficients
    low, high = figures.auroc_interval or (None, None)
    auroc = Estimate(figures.auroc, figures.row_count, low, high, is_sample_too_small=low is None)
    columns = [coefficients.shared, *coefficients.by_class.values()]
    rows = [
        [name, *(format_number(weights.get(name, 0.0), "+.2f") for weights in columns)]
        for name in FEATURE_NAMES
    ]
    return Section(
        f"Risk model {model.id}",
        f"{model.source.removesuffix('.')}: {format_count(model.row_count, 'row')}. "
        f"Cross-validated on {figures.row_count:,} of them, its AUROC is {format_interval(auroc)}. "
        f"A risk of {model.high_risk_threshold:.0%} or more is flagged as high.",
        [Table(["Feature", "Every class", *coefficients.by_class], rows)],
        note="A class's logit is the weighted sum of its features. Its own column is added to "
        "the weights of every class.",
    )
