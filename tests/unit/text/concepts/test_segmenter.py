from xai_core.text.concepts.segmenter import segment_concepts

TEXT = "Myocardial infarction (MI) precedes stroke, and MI is a heart attack."


def test_segment_concepts_synonyms_are_one_feature():
    assert segment_concepts(TEXT).names == ("Myocardial Infarction", "Stroke")


def test_segment_concepts_deletion_removes_every_mention_and_the_abbreviation():
    assert segment_concepts(TEXT).delete_features([False, True]) == "precedes stroke, and is a ."


def test_segment_concepts_text_without_concepts_has_no_feature():
    assert len(segment_concepts("We bake a cake.")) == 0
