"""Each database in tests/formats is what a release stored, beside what that release printed."""

import hashlib
import json
from dataclasses import asdict

import pytest

from tests.contract.frozen import (
    FORMATS_DIRECTORY,
    collect_key_paths,
    fetch_rows,
    list_differences,
    load_released,
    remove_invalid_intervals,
)
from tests.formats.write_fixture import INPUT_FILES, SETTINGS, populate_database
from xai_core import api
from xai_core.application import create_codec
from xai_core.storage import format_v1
from xai_core.storage.migrations import FORMAT_VERSION

# These have every kind of row: write_fixture.py wrote them.
FULL_FIXTURES = ["1-checks", *map(str, range(2, FORMAT_VERSION + 1))]
FORMAT_1_PATH = FORMATS_DIRECTORY / "1-checks.sqlite3"
JSON_COLUMNS = (
    *("settings.json", "profiles.json", "studies.plan"),
    *("cases.true_labels", "cases.entailments", "cases.evidence"),
    *("study_rows.true_labels", "study_rows.listed_labels"),
    *("log_contents.remarks", "log_contents.seen"),
)
ADDED_KEY_PATHS = {"log_contents.seen": {"[].error_risk", "[].blind"}}
ERASED_TEXT = "Colonoscopy showed ulcers in the sigmoid colon."


def fetch_column(database_path, name):
    table, column = name.split(".")
    query = f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL"
    return [value for (value,) in fetch_rows(database_path, query)]


def hash_json_array(*items):
    return hashlib.sha256(json.dumps(items).encode()).hexdigest()


def reencode_results(encoded):
    codec = create_codec()
    return format_v1.encode_json(codec.serialize_results(codec.decode_results(encoded)))


REENCODERS = {
    "profiles.json": lambda encoded: format_v1.encode_json(
        format_v1.serialize_profile(format_v1.decode_profile(encoded))
    ),
    "studies.plan": lambda encoded: format_v1.encode_manifest(format_v1.decode_manifest(encoded)),
    "cases.evidence": reencode_results,
    "log_contents.remarks": lambda encoded: format_v1.encode_annotation(
        format_v1.decode_annotation(encoded)
    ),
}


@pytest.mark.parametrize("name", ["1", *FULL_FIXTURES])
def test_every_released_format_opens_whole(name, install_database, run_cli, run_cli_json, tmp_path):
    expected = install_database(name)
    log, study = expected["log"], remove_invalid_intervals(expected["study"])
    assert list_differences(run_cli_json("review", "export"), log) == []
    assert list_differences(run_cli_json("study", "show", study["name"]), [study]) == []
    assert api.verify_log(log[-1]["chain"]).erased_count == 1
    assert api.agreement_rule(api.load_profile()).percentile == expected["percentile"]
    for case_id, expected_record in expected["cases"].items():
        record = json.loads(json.dumps(api.case_record(api.open_case(case_id))))
        assert list_differences(record, expected_record) == []
        assert run_cli("report", case_id, "--out", tmp_path / "case.html")[0] == 0
        assert case_id in (tmp_path / "case.html").read_text("utf-8")
    api.flag(next(iter(expected["cases"])), "first")
    assert api.verify_log().entry_count == len(log) + 1


@pytest.mark.parametrize("name", FULL_FIXTURES)
def test_queue_and_unfinished_study_match_release(name, install_database, run_cli_json):
    expected = install_database(name)
    assert list_differences(run_cli_json("review", "list"), expected["queue"]) == []
    [study] = run_cli_json("study", "show", "pending")
    assert list_differences(study, expected["unfinished_study"]) == []


@pytest.mark.parametrize("name", FULL_FIXTURES)
def test_csv_matches_release(name, install_database, run_cli):
    expected = install_database(name)
    for arguments, key in (("study show ward --csv", "study_csv"), ("review export", "log_csv")):
        lines = run_cli(*arguments.split())[1].split("\r\n")
        for line, expected_line in zip(lines, expected[key].split("\r\n"), strict=True):
            assert f"{line},".startswith(f"{expected_line},")  # columns may be appended


@pytest.mark.parametrize("name", FULL_FIXTURES[1:])
def test_workflow_matches_release(name, install_database, run_cli_json):
    expected = install_database(name)
    [study] = run_cli_json("study", "show", "blind")
    assert list_differences(study, expected["blind_study"]) == []
    rows = json.loads(json.dumps(list(map(asdict, api.iter_final_labels("blind")))))
    assert list_differences(rows, expected["final_labels"]) == []
    assert {"a; b", "c"} <= {row["decided_by"] for row in rows}


@pytest.mark.parametrize("column", REENCODERS)
def test_reencoded_column_equals_format_1(column):
    encoded_values = fetch_column(FORMAT_1_PATH, column)
    assert encoded_values
    assert list(map(REENCODERS[column], encoded_values)) == encoded_values


def test_new_log_contents_equal_format_1(install_database, database_path):
    expected = install_database("1-checks")
    *_, case_id = expected["cases"]
    api.flag(case_id, "fourth", "µ")
    api.decide(case_id, "fourth", "general", patterns={"overlap": True})
    query = f"SELECT remarks, seen FROM log_contents WHERE number > {len(expected['log'])}"
    rows = [list(map(json.loads, row)) for row in fetch_rows(database_path, query)]
    released_rows = [list(map(json.loads, row)) for row in load_released("outputs")["log_contents"]]
    assert list_differences(rows, released_rows) == []


def test_new_database_columns_have_format_1_keys(
    fake_classifier, fake_directory, database_path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    populate_database(("--model", str(fake_directory), "--budget", "16"))
    for column in JSON_COLUMNS:
        actual, expected = (
            list(map(json.loads, fetch_column(path, column)))
            for path in (database_path, FORMAT_1_PATH)
        )
        assert set(map(type, actual)) >= set(map(type, expected)), column
        expected_paths = collect_key_paths(expected) | ADDED_KEY_PATHS.get(column, set())
        assert collect_key_paths(actual) == expected_paths, column


def test_log_digests_follow_format_1_formulas(install_database, database_path):
    """The first entries are the release's, so they confirm the formulas that check the new one."""
    expected = install_database("1-checks")
    api.flag(next(iter(expected["cases"])), "fourth", "µ")
    query = """SELECT log.*, salt, remarks, seen FROM log LEFT JOIN log_contents USING (number)
               ORDER BY number"""
    rows, previous_chain = fetch_rows(database_path, query), "0" * 64
    assert len(rows) == len(expected["log"]) + 1
    for *header, digest, chain, salt, annotation, snapshot in rows:
        assert chain == hash_json_array(previous_chain, *header, digest)
        if salt is not None:
            assert digest == hash_json_array(salt, annotation, snapshot)
        previous_chain = chain


def test_migrated_schema_equals_latest_fixture(install_database, database_path):
    """A schema change needs a new format, with a migration and a fixture."""
    install_database("1")
    api.verify_log()
    assert fetch_rows(database_path, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    query = "SELECT type, name FROM sqlite_schema UNION SELECT s.name, c.name || ' ' || c.type "
    query += "FROM sqlite_schema s, pragma_table_info(s.name) c"
    latest_path = FORMATS_DIRECTORY / f"{FORMAT_VERSION}.sqlite3"
    assert fetch_rows(database_path, query) == fetch_rows(latest_path, query)


@pytest.mark.parametrize("name", FULL_FIXTURES)
def test_erased_case_stays_erased(name, install_database, database_path, fake_classifier):
    install_database(name)
    profile = api.load_profile(model=SETTINGS[1], budget=16)
    with pytest.raises(api.ErasedError):
        api.explain(ERASED_TEXT, profile, seed=3)
    with api.prepare_study("new", [api.Abstract("a", ERASED_TEXT)], api.Design(profile, seed=3)):
        assert [problem for _, problem in api.open_study("new").problems] == ["Erased."]
    assert ERASED_TEXT.encode() not in database_path.read_bytes()


@pytest.mark.parametrize("name", FULL_FIXTURES)
def test_finished_study_resumes_without_work(name, install_database, run_cli, tmp_path):
    install_database(name)
    (tmp_path / "ward.csv").write_text(INPUT_FILES["ward.csv"], "utf-8")
    options = "--name", "ward", "--seed", 3, "--explain", 3, "--estimate"
    status, _, stderr = run_cli("study", "run", tmp_path / "ward.csv", *options, *SETTINGS)
    assert status == 0, stderr
    assert api.open_study("ward").is_finished
