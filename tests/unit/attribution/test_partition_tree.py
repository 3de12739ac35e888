from xai_core.attribution.partition_tree import build_partition_tree
from xai_core.text.words import segment_words


def test_build_partition_tree_groups_by_sentence_then_clause():
    features = segment_words("One two, three four five. Six one seven")
    groups = [[name] for name in features.names]
    for left, right, _, _ in build_partition_tree(features).astype(int):
        groups.append(groups[left] + groups[right])
    for group in ("one two", "three four five", "one two three four five", "six seven"):
        assert group.split() in groups


def test_build_partition_tree_single_feature_has_no_merges():
    assert build_partition_tree(segment_words("Melanoma")).shape == (0, 4)
