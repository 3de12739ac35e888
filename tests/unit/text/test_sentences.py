import pytest

from xai_core.text.segmentation import segment_text
from xai_core.text.sentences import find_sentence_spans, segment_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Aspirin vs. Placebo was tested.", "It failed."],
        ["Some drugs (e.g. Aspirin) help.", "Others do not."],
        ["Mortality fell, p<0.05.", "Stroke was rare."],
        ["E. coli was isolated.", "S. aureus was not."],
        ["See Fig. 2 for details.", "20 patients died."],
        ["Smith et al. (1990) agree.", "So do Jones et al.", "The rest do not."],
        ["They lacked vitamin D.", "Fractures followed."],
        ["It was described by J. Smith in the U.S. Army."],
        ["Is it safe?", "We tested it!", "p53 was mutated.", "mRNA fell.", "beta-Blockers help."],
        ['It is called "silent."', "Most cases are (very) mild."],
        ["METHODS. We enrolled 20.", "Results: Two died.", "Patients and methods. None."],
        ["A trial of aspirin", "OBJECTIVE--To test it", "MAIN OUTCOME MEASURES: Death."],
        ["1. Cells were grown.", "2. They died."],
        ["No terminator"],
    ],
)
def test_find_sentence_spans_joined_sentences_recovers_each(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in find_sentence_spans(text)] == sentences


@pytest.mark.parametrize("text", ["", "  "])
def test_find_sentence_spans_blank_text_returns_no_span(text):
    assert find_sentence_spans(text) == []


def test_segment_sentences_repeated_sentence_is_one_feature():
    assert segment_sentences("It hurt. He died. It hurt.").names == ("It hurt.", "He died.")


def test_segment_text_sentence_unit_deletes_whole_sentences():
    features = segment_text("It hurt. He died. We wrote.", "sentence")
    assert features.delete_features([True, False, True]) == "It hurt. We wrote."
