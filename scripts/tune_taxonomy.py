"""Compare hypotheses and thresholds for the `fast` taxonomy, on the tuning rows only."""

import argparse
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from tqdm import tqdm

from benchmarks.splits import load_split
from benchmarks.workspace import WORK_DIRECTORY
from xai_core.domain.prediction import Prediction
from xai_core.domain.profile import Profile
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS, Category, Taxonomy
from xai_core.metrics.classification import compute_confusion_matrix
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.services.profiles import load_profile
from xai_core.services.requests import create_request
from xai_core.storage.disk_cache import DiskCache

CANDIDATE_PHRASES = {
    "neoplasms": ["cancer or tumors"],
    "digestive": [
        "a disease of the digestive system, liver or pancreas",
        "gastroenterology or liver disease",
    ],
    "nervous": ["a disease of the brain, nerves or nervous system", "a neurological disorder"],
    "cardiovascular": ["a disease of the heart or blood vessels", "cardiovascular disease"],
}
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
NON_MEDICAL_TEXTS_PATH = Path(__file__).with_name("other_fields.toml")

type Outputs = Mapping[str, float]


def _build_taxonomy(
    base: Taxonomy, phrases_by_key: Mapping[str, Sequence[str]], fit_threshold: float
) -> Taxonomy:
    scored_classes = (
        Category(key, key, tuple(f"This text is about {phrase}." for phrase in phrases))
        for key, phrases in phrases_by_key.items()
    )
    return replace(base, classes=(*scored_classes, base["general"]), fit_threshold=fit_threshold)


def _predict_outputs(
    pipeline: ExplanationPipeline, profile: Profile, texts: Sequence[str]
) -> list[Outputs]:
    requests = (create_request(text, profile, methods=()) for text in tqdm(texts))
    return [pipeline.run_request(request).prediction.outputs for request in requests]


def _print_grid(base: Taxonomy, true_labels: Sequence[str], outputs: Sequence[Outputs]) -> None:
    print("Macro-F1 / General recall at thresholds", *THRESHOLDS)
    for phrases in product(*CANDIDATE_PHRASES.values()):
        print(" | ".join(phrases))
        selected = {key: [phrase] for key, phrase in zip(CANDIDATE_PHRASES, phrases, strict=True)}
        for threshold in THRESHOLDS:
            taxonomy = _build_taxonomy(base, selected, threshold)
            labels = (Prediction(taxonomy, row).label for row in outputs)
            label_pairs = zip(true_labels, labels, strict=True)
            matrix = compute_confusion_matrix(CORPUS_CLASS_KEYS, label_pairs)
            recall = matrix.estimate_recall("general")
            print(f"  {matrix.macro_f1.value:.3f}/{recall.value:.2f}", end="")
        print()


def _print_scope_margin(
    hypothesis: str, medical: Sequence[Outputs], non_medical: Sequence[Outputs]
) -> None:
    lowest = sorted(outputs[hypothesis] for outputs in medical)[:5]
    highest = sorted(outputs[hypothesis] for outputs in non_medical)[-5:]
    print(hypothesis)
    print("  lowest medical:     ", *(f"{probability:.4f}" for probability in lowest))
    print("  highest non-medical:", *(f"{probability:.4f}" for probability in highest))


def main() -> None:
    """Print the results for every candidate, and the margin of the scope threshold."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the base checkpoint")
    profile = load_profile("fast", model=parser.parse_args().model)
    pipeline, abstracts = ExplanationPipeline(DiskCache(WORK_DIRECTORY)), load_split("tuning")
    all_candidates = _build_taxonomy(profile.taxonomy, CANDIDATE_PHRASES, 1)
    texts = [abstract.text for abstract in abstracts]
    outputs = _predict_outputs(pipeline, replace(profile, taxonomy=all_candidates), texts)
    _print_grid(profile.taxonomy, [abstract.true_labels[0] for abstract in abstracts], outputs)

    assert profile.taxonomy.scope
    non_medical_texts = tomllib.loads(NON_MEDICAL_TEXTS_PATH.read_text("utf-8"))["texts"]
    non_medical_outputs = _predict_outputs(pipeline, profile, non_medical_texts)
    _print_scope_margin(profile.taxonomy.scope.hypothesis, outputs, non_medical_outputs)


if __name__ == "__main__":
    main()
