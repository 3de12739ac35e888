"""Synthetic texts."""

import random

from xai_core.domain.abstract import Abstract
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS

ABSTRACT = (
    "Tumour growth after surgery for cholangiocarcinoma. We followed 48 patients (median age 61) "
    "whose tumour had been removed, and scanned them twice a year. Metastases appeared in the "
    "lungs or bones of nineteen; chemotherapy slowed their spread but did not lengthen survival."
)
PUBMED_RECORD = """1. J Examples. 2020 Feb;63(2):103-9. doi: 10.0000/example.1. Epub 2019 Mar 25.

{}.

Author A(1), Author B(2).

Author information:
(1)Department of Cardiology, Example Hospital.
(2)Institute of Neurology, Example University.

Comment in J Examples. 2020 Mar;63(3):201.

{}

Copyright © 2020 Example Press.

DOI: 10.0000/example.1
PMID: 12345678 [Indexed for MEDLINE]""".format(*ABSTRACT.split(". ", 1))
OTHER_ABSTRACT = "Aspirin after myocardial infarction lowered the risk of a second heart attack."
CAKE = (
    "Whisk four eggs with the sugar until pale, sift in the flour, and pour into a buttered tin. "
    "Bake the cake for half an hour and serve it with strawberries."
)


def make_rows(row_count, word_count=32):
    """Return (ID, text, label) rows. Each text is a different sample of ABSTRACT's words."""
    words = sorted(set(ABSTRACT.split()))
    return [
        (
            f"r{row}",
            " ".join(random.Random(row).sample(words, word_count)),
            CORPUS_CLASS_KEYS[row % 5],
        )
        for row in range(row_count)
    ]


def make_abstracts(row_count, word_count=32):
    """Return `make_rows` as labeled abstracts."""
    return [
        Abstract(name, text, (label,)) for name, text, label in make_rows(row_count, word_count)
    ]
