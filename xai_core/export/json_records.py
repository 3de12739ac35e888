"""Abstracts, cases, review items and log entries as JSON objects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from xai_core.domain.abstract import Abstract
from xai_core.domain.agreement import Agreement, is_too_short
from xai_core.domain.case import Case
from xai_core.domain.explanation import compute_consensus
from xai_core.domain.profile import Checkpoint
from xai_core.domain.review import LogEntry, ReviewItem
from xai_core.metrics.intervals import Estimate
from xai_core.metrics.similarity import SIMILARITY_MEASURES
from xai_core.text.segmentation import segment_text
lazy from xai_core.analysis.concepts import CONCEPT_UNIT, compute_concept_agreement
lazy from xai_core.export.check_records import build_checks_record, get_feature_names

type Record = dict[str, Any]


def build_abstract_record(abstract: Abstract) -> Record:
    """Return the object that the `read` command prints for `abstract`."""
    return {
        "id": abstract.id,
        "text": abstract.text,
        "true_labels": list(abstract.true_labels),
        "left_out": list(abstract.left_out),
    }


def build_case_record(case: Case) -> Record:
    """Return the prediction of `case` and, if any method was requested, its explanations."""
    record = _build_prediction_record(case)
    return record | _build_explanations_record(case) if case.request.methods else record


def build_study_case_record(case: Case) -> Record:
    """Return the object that stands for `case` in the `cases` of a study."""
    agreement, patterns = case.headline_agreement, case.patterns
    return {
        "id": case.name,
        "case": case.id,
        "true_labels": list(case.true_labels),
        "listed_labels": list(case.listed_labels),
        "label": case.label,
        "scores": _build_scores_record(case),
        "explained": case.is_explained,
        "adjusted_agreement": agreement.adjusted if agreement else None,
        "flags": [flag.name for flag in case.flags],
        "patterns": None if patterns is None else [pattern.key for pattern in patterns],
        "labels": list(case.labels),
        "error_risk": case.error_risk,
    }


def build_item_record(item: ReviewItem) -> Record:
    """Return `item` without its true labels, which would bias the reviewer."""
    record = build_study_case_record(item.case)
    del record["true_labels"], record["listed_labels"]
    return record | {
        "flags": list(dict.fromkeys(flag.name for flag in item.flags)),
        "reasons": [flag.reason for flag in item.flags],
        "status": item.status,
        "decisions": [
            {"reviewer": reviewer, "action": entry.action, "label": entry.label, "note": entry.note}
            for reviewer, entry in item.decisions.items()
        ],
        "final_label": item.final_label,
    }


def build_sample_record(item: ReviewItem) -> Record:
    """Return the identifiers of the sampled `item`, and nothing that could bias its reviewers."""
    return {"id": item.case.name, "case": item.case.id}


def build_entry_record(entry: LogEntry) -> Record:
    """Return the log `entry`. The fields of an erased annotation are None."""
    annotation = entry.annotation
    return {
        "number": entry.number,
        "time": entry.time,
        "reviewer": entry.reviewer,
        "case": entry.case_id,
        "action": entry.action,
        "label": entry.label,
        "digest": entry.digest,
        "chain": entry.chain,
        "seen": entry.snapshot,
        "note": annotation.note if annotation else None,
        "patterns": dict(annotation.patterns) if annotation else None,
        "saw_true_label": annotation.saw_true_label if annotation else None,
        "erased": annotation is None,
    }


def build_model_record(checkpoint: Checkpoint) -> Record:
    """Return the ID and the revision of `checkpoint`."""
    return {"id": checkpoint.id, "revision": checkpoint.revision}


def build_estimate_record(estimate: Estimate) -> Record:
    """Return the value, the sample size and the 95% bounds of `estimate`."""
    return {
        "value": estimate.value,
        "n": estimate.sample_size,
        "low": estimate.low,
        "high": estimate.high,
    }


def iter_json_lines(records: Iterable[Record]) -> Iterator[str]:
    """Yield each of `records` as one line of JSON, including the newline."""
    for record in records:
        yield f"{json.dumps(record)}\n"


def format_json_lines(records: Iterable[Record]) -> str:
    """Return `records` in the JSON Lines format."""
    return "".join(iter_json_lines(records))


def _build_prediction_record(case: Case) -> Record:
    profile, softmax = case.profile, case.prediction.softmax
    classes, scope = profile.taxonomy.classes, profile.taxonomy.scope

    def build_hypothesis_record(hypothesis: str) -> Record:
        return {"text": hypothesis, "entailment": case.prediction.outputs[hypothesis]}

    return {
        "label": case.label,
        "scores": _build_scores_record(case),
        "softmax": {category.key: softmax.get(category.key) for category in classes},
        "hypotheses": {
            category.key: list(map(build_hypothesis_record, category.hypotheses))
            for category in classes
        },
        "scope": build_hypothesis_record(scope.hypothesis) if scope else None,
        "profile": profile.name,
        "taxonomy": profile.taxonomy.name,
        "precision": profile.precision,
        "model": build_model_record(profile.checkpoint),
        "flags": [flag.name for flag in case.flags],
        "labels": list(case.labels),
        "error_risk": case.error_risk,
        "suggested_label": case.suggested_label,
        "risk_reason": case.risk_reason or None,
        "concepts": _build_concept_records(case),
    }


def _build_concept_records(case: Case) -> list[Record]:
    find_classes = case.profile.taxonomy.find_concept_classes
    return [
        {
            "id": mention.concept.id,
            "name": mention.concept.name,
            "start": mention.start,
            "end": mention.end,
            "classes": list(find_classes(mention.concept.tree_numbers)),
            "negated": mention.is_negated,
        }
        for mention in case.concepts
    ]


def _build_explanations_record(case: Case) -> Record:
    explanations, k = case.explanations, case.results.default_k
    agreement = case.agreement()
    consensus_indices = compute_consensus(explanations).get_top_indices(k) if explanations else []
    return {
        "case": case.id,
        "target": case.target,
        "budget": case.profile.budget,
        "seed": case.seed,
        "words": list(case.features.names),
        "explanations": {method: _build_method_record(case, method) for method in explanations},
        "unavailable": dict(case.unavailable),
        "agreement": agreement and _build_agreement_record(agreement, case.features.names),
        "similarity": _build_similarity_records(case),
        "consensus": get_feature_names(case, consensus_indices),
        "checks": build_checks_record(case),
        "unit": case.unit,
        "k": k,
        "concept_agreement": _build_concept_agreement_record(case),
    }


def _build_method_record(case: Case, method: str) -> Record:
    explanation = case.explanations[method]
    optional = {"base": explanation.base, "completeness_error": explanation.completeness_error}
    return {
        "values": list(explanation.values),
        "top": case.top(method),
        "remainder": explanation.remainder,
        "evaluations": explanation.evaluation_count,
    } | {key: value for key, value in optional.items() if value is not None}


def _build_concept_agreement_record(case: Case) -> Record | None:
    if (agreement := compute_concept_agreement(case)) is None:
        return None
    is_summed = case.unit != CONCEPT_UNIT
    features = segment_text(case.text, CONCEPT_UNIT) if is_summed else case.features
    return _build_agreement_record(agreement, features.names) | {"k": agreement.k}


def _build_agreement_record(agreement: Agreement, feature_names: Sequence[str]) -> Record:
    return {
        "pairs": [{"a": a, "b": b, "jaccard": value} for (a, b), value in agreement.pairs.items()],
        "mean": agreement.mean,
        "chance": agreement.chance,
        "adjusted": agreement.adjusted,
        "shared": [feature_names[index] for index in agreement.common_indices],
    }


def _build_similarity_records(case: Case) -> list[Record]:
    k = case.results.default_k
    if is_too_short(len(case.features), k):
        return []
    return [
        {"a": a, "b": b}
        | {
            key: measure.compute_similarity(first, second, k)
            for key, measure in SIMILARITY_MEASURES.items()
        }
        for (a, first), (b, second) in combinations(case.explanations.items(), 2)
    ]


def _build_scores_record(case: Case) -> dict[str, float | None]:
    return {key: case.prediction.scores.get(key) for key in case.profile.taxonomy.classes_by_key}
