"""The risk model's fitting rows, with the `fast` profile's outputs for them."""

import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from benchmarks.splits import load_single_label_ids, load_split
from xai_core.calibration.error_risk import RiskExample
from xai_core.domain.abstract import Abstract
from xai_core.domain.concept_counts import count_concepts
from xai_core.domain.prediction import Prediction
from xai_core.domain.taxonomy import NO_LABEL
from xai_core.hashing import hash_text
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request
from xai_core.text.normalization import normalize_text
lazy from benchmarks.workspace import InspectablePipeline

OUTPUTS_PATH = Path(__file__).with_name("fitting_outputs.jsonl")
NON_MEDICAL_TEXTS_PATH = Path(__file__).parents[1] / "scripts" / "other_fields.toml"


class OutputLine(Struct):
    """The `outputs`, ordered like `taxonomy.output_keys`, for the text of the `rows`."""

    rows: list[str]
    sha256: str
    outputs: tuple[float, ...]


def load_fitting_rows() -> list[Abstract]:
    """Return the corpus's fitting rows, then the synthetic non-medical texts.

    The corpus has no text for which "no label" is right, so alone it would rate every such result
    as wrong.
    """
    texts = tomllib.loads(NON_MEDICAL_TEXTS_PATH.read_text("utf-8"))["texts"]
    non_medical_rows = (
        Abstract(f"non-medical:{index}", normalize_text(text), (NO_LABEL,))
        for index, text in enumerate(texts)
    )
    return [*load_split("fitting"), *non_medical_rows]


def read_outputs(path: Path = OUTPUTS_PATH) -> dict[str, tuple[float, ...]]:
    """Return the outputs saved at `path`, by text hash."""
    content = path.read_bytes() if path.exists() else b""
    lines = msgspec.json.Decoder(OutputLine).decode_lines(content)
    return {line.sha256: line.outputs for line in lines}


def classify_missing_rows(path: Path = OUTPUTS_PATH) -> None:
    """Append to `path` the outputs for each fitting text that it lacks."""
    saved_outputs, profile, pipeline = read_outputs(path), load_profile(), InspectablePipeline()
    row_ids_by_text: dict[str, list[str]] = {}
    for abstract in load_fitting_rows():
        if hash_text(abstract.text) not in saved_outputs:
            row_ids_by_text.setdefault(abstract.text, []).append(abstract.id)
    with path.open("ab", buffering=0) as file:
        for text, row_ids in tqdm(row_ids_by_text.items()):
            case = pipeline.run_request(create_request(text, profile, methods=()))
            line = OutputLine(row_ids, case.text_hash, case.prediction.output_vector)
            file.write(msgspec.json.encode(line) + b"\n")


def load_fitting_examples(path: Path = OUTPUTS_PATH) -> dict[str, RiskExample]:
    """Return an example, by row ID, for each fitting row whose outputs are saved at `path`."""
    outputs, taxonomy = read_outputs(path), load_profile().taxonomy
    single_label_ids = load_single_label_ids()
    return {
        abstract.id: RiskExample(
            Prediction.from_output_vector(taxonomy, outputs[text_hash]),
            count_concepts(abstract.text, taxonomy),
            abstract.true_labels,
            text_hash,
            has_complete_labels=abstract.id in single_label_ids,
        )
        for abstract in load_fitting_rows()
        if (text_hash := hash_text(abstract.text)) in outputs
    }
