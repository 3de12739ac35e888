import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_core.errors import InputError
from xai_core.readers.dispatch import read_content

ENTRY = {"title": ["Fever"], "abstract": "<jats:p>It fell.</jats:p>", "author": [{"family": "A"}]}
KEYS = st.sampled_from(["abstract", "abstract_inverted_index", "title", "id", "data", "results"])
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "document",
    [
        ENTRY,
        [None, ENTRY],
        {"status": "ok", "message": {"total": 1, "items": [ENTRY]}},
        {"papers": [ENTRY]},
        {"display_name": "Fever", "abstract_inverted_index": {"fell.": [1], "It": [0]}},
    ],
)
def test_parse_json_envelope_returns_entry(document):
    (abstract,) = read_content("a.json", json.dumps(document, indent=1).encode()).abstracts
    assert abstract.text == "Fever. It fell."


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(JSON_VALUES)
def test_parse_json_any_document_returns_text_or_raises_input_error(document):
    try:
        abstracts = read_content("a.json", json.dumps(document).encode()).abstracts
    except InputError:
        return
    assert not any("{'" in abstract.text for abstract in abstracts)
