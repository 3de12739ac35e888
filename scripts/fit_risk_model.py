"""Fit the bundled risk model of the `fast` profile, from the corpus and saved outputs."""

import argparse
from pathlib import Path

import msgspec

import xai_core
from benchmarks.fitting_rows import classify_missing_rows, load_fitting_examples, load_fitting_rows
from xai_core.calibration.error_risk import fit_risk_model
from xai_core.domain.risk import RiskModel

MODEL_PATH = Path(xai_core.__file__).parent / "data" / "risk" / "fast.json"


def fit_bundled_model() -> RiskModel:
    """Fit a model on the fitting rows that have saved outputs."""
    examples = load_fitting_examples().values()
    single_label_count = sum(example.has_complete_labels for example in examples)
    corpus_count = sum(bool(example.true_classes) for example in examples)
    source = (
        f"Fitted on {corpus_count:,} rows of the Medical Abstracts corpus and "
        f"{len(examples) - corpus_count} synthetic non-medical texts, and calibrated on the "
        f"{single_label_count:,} rows that have one right category."
    )
    # The fitting rows are what remains after 200 rows of each class were drawn for evaluation, so
    # their class frequencies are those of no population.
    return fit_risk_model(examples, source=source, balance_classes=True)


def main() -> None:
    """Write the model to MODEL_PATH, and print its cross-validated figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--classify", action="store_true", help="first classify the rows that have no saved outputs"
    )
    if parser.parse_args().classify:
        classify_missing_rows()
    model = fit_bundled_model()
    if missing_count := len(load_fitting_rows()) - model.row_count:
        parser.error(f"{missing_count:,} fitting rows have no saved outputs. Add --classify.")
    MODEL_PATH.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")
    print(model.source, msgspec.json.format(msgspec.json.encode(model.figures).decode()), sep="\n")


if __name__ == "__main__":
    main()
