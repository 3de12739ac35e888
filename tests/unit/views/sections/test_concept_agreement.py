from dataclasses import replace

from tests.support.concept_cases import CARDIAC_ABSTRACT, make_valued_case
from tests.support.factories import make_case, make_study
from tests.support.texts import CAKE
from xai_core.views.sections.concept_agreement import build_concept_agreement_section


def test_build_concept_agreement_section_compares_same_cases():
    long_cake = f"{CAKE} Dust with cocoa, then leave overnight somewhere cool."
    study = make_study([make_valued_case({"stroke": 1.0}), make_case(long_cake)])
    section = build_concept_agreement_section(study)
    assert section.summary.startswith("There are too few to tell. On 1 abstract,")
    assert section.summary.endswith("This leaves out 1 with too few concepts.")
    assert [row[3] for row in section.tables[0].rows[:2]] == ["1.00 (too few to tell)"] * 2


def test_build_concept_agreement_section_of_random_values_does_not_credit_summation():
    cases = [make_case(f"{CARDIAC_ABSTRACT} Record {index}.") for index in range(30)]
    assert not build_concept_agreement_section(make_study(cases)).summary.startswith("Yes")


def test_build_concept_agreement_section_without_texts_names_the_corpus():
    study = make_study([replace(make_case(CARDIAC_ABSTRACT), text="")])
    assert "once the corpus is downloaded" in build_concept_agreement_section(study).summary
