import tomllib

from xai_core.text.concepts.lexicon import RULES_PATH
from xai_core.text.concepts.tokens import compute_term_key
from xai_core.text.concepts.vocabulary import BUNDLED_PATH, find_branch_name, load_vocabulary

RULES = tomllib.loads(RULES_PATH.read_text("utf-8"))


def test_rules_every_descriptor_name_is_in_the_bundled_release():
    names = [*RULES["synonyms"], *RULES["included_descriptors"], *RULES["excluded_descriptors"]]
    concepts = [load_vocabulary(BUNDLED_PATH).find_term(compute_term_key(n))[0] for n in names]
    assert [concept and concept.name for concept in concepts] == names


def test_rules_every_branch_is_in_the_bundled_release():
    branches = [*RULES["tagged_branches"], *RULES["excluded_branches"]]
    assert [branch for branch in branches if find_branch_name(branch) is None] == []
