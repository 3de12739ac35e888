from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.readers.reading import build_reading
from xai_core.readers.record import ParsedFile, Record


def test_summary_one_record_names_format_and_warnings():
    reading = build_reading(ParsedFile("RIS", [Record("Fever")], ["A warning."]))
    assert reading.summary == "Read 1 record. Format: RIS. A warning."


def test_build_reading_repeated_ids_renames_and_warns():
    ids = ["a", "a", "a-2", "a"]
    records = [Record(f"Text {index}", id=record_id) for index, record_id in enumerate(ids)]
    reading = build_reading(ParsedFile("CSV", records))
    assert [abstract.id for abstract in reading.abstracts] == ["a", "a-3", "a-2", "a-4"]
    assert reading.warnings == ("Repeated IDs were renamed: a to a-3, a to a-4.",)


def test_build_reading_repeated_text_keeps_both_and_warns():
    reading = build_reading(ParsedFile("CSV", [Record("Fever", id="a"), Record(" Fever", id="b")]))
    assert len(reading.abstracts) == 2
    assert reading.warnings == ("Records with the same text were all kept: a = b.",)


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(["", "a", "a-2", "a-2-2", "record-2"]), min_size=1))
def test_build_reading_any_ids_returns_unique_ids(ids):
    reading = build_reading(ParsedFile("CSV", [Record("Fever", id=value) for value in ids]))
    assert len({abstract.id for abstract in reading.abstracts}) == len(ids)
