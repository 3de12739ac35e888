import csv
import io
from itertools import repeat

import pytest

from tests.support.factories import make_case
from tests.support.synthetic_results import make_log_entry
from xai_core.domain.review import ReviewAnnotation
from xai_core.export.csv_tables import format_cases_csv, format_log_csv, iter_log_csv

SNAPSHOT = {
    "name": "r1",
    "label": "nervous",
    "flags": [{"name": "near_tie"}, {"name": "by_person"}],
    "profile": {"name": "fast", "checkpoint": {"id": "org/model", "revision": "abc"}},
    "text": 'A "quoted" text,\nin two lines.',
}


def parse_csv(document):
    assert document.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(document[1:], newline="")))


def test_format_cases_csv_writes_only_given_cases():
    case = make_case(name="r1", listed_labels=("nervous", "general"))
    (row,) = parse_csv(format_cases_csv(case.profile.taxonomy, [case]))
    assert " ".join(row) == (
        "id case true_labels listed_labels label adjusted_agreement flags score_neoplasms "
        "score_digestive score_nervous score_cardiovascular text error_risk"
    )
    assert row["id"] == "r1"
    assert row["listed_labels"] == "nervous; general"
    assert float(row["adjusted_agreement"]) == case.headline_agreement.adjusted
    assert row["text"] == case.text


def test_format_log_csv_flattens_annotation_and_snapshot():
    annotation = ReviewAnnotation(patterns={"overlap": True, "incoherence": False})
    (row,) = parse_csv(format_log_csv([make_log_entry(annotation=annotation, snapshot=SNAPSHOT)]))
    assert " ".join(row) == (
        "number time reviewer case action label note patterns saw_true_label erased record "
        "model_label flags profile model revision text digest chain"
    )
    assert row["patterns"] == "overlap confirmed; incoherence rejected"
    assert row["flags"] == "near_tie; by_person"
    assert row["model"] == "org/model"
    assert row["text"] == SNAPSHOT["text"]


def test_format_log_csv_of_erased_entry_has_empty_contents():
    (row,) = parse_csv(format_log_csv([make_log_entry(annotation=None)]))
    assert row["erased"] == "True"
    assert row["note"] == row["text"] == ""


@pytest.mark.parametrize("note", ["=1+1", "+1", "-1", "@A1", " \t=1"])
def test_format_log_csv_escapes_spreadsheet_formula(note):
    (row,) = parse_csv(format_log_csv([make_log_entry(annotation=ReviewAnnotation(note=note))]))
    assert row["note"] == f"'{note}"


def test_iter_log_csv_streams_unbounded_input():
    lines = iter_log_csv(repeat(make_log_entry()))
    assert next(lines).startswith('\ufeff"number","time"')
    assert next(lines).startswith('1,"2026-01-02')
    assert next(lines).count("\r\n") == 1
