"""The frozen evaluation and tuning rows of the corpus's test split, and how they were drawn."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from xai_core.domain.abstract import Abstract
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS
from xai_core.settings import load_settings
from xai_core.storage.corpus import Corpus

SPLITS_PATH = Path(__file__).with_name("splits.json")
SINGLE_LABEL_ROWS_PATH = Path(__file__).with_name("single_label_rows.json")
SEED = 0

type SplitName = Literal["evaluation", "tuning", "unseen", "fitting"]


def read_corpus() -> Sequence[Abstract]:
    """Return the corpus's test split."""
    return Corpus(load_settings()).read_split()


def draw_splits(corpus: Sequence[Abstract]) -> dict[str, list[int]]:
    """Draw from `corpus` 200 evaluation rows per class, then 60 tuning rows with other texts."""
    generator = random.Random(SEED)

    def sample_per_class(rows: Sequence[int], count: int) -> list[int]:
        groups = (
            [row for row in rows if key in corpus[row].true_labels] for key in CORPUS_CLASS_KEYS
        )
        return sorted(row for group in groups for row in generator.sample(group, count))

    evaluation_rows = sample_per_class(range(len(corpus)), 200)
    evaluation_texts = {corpus[row].text for row in evaluation_rows}
    other_rows = [row for row in range(len(corpus)) if corpus[row].text not in evaluation_texts]
    return {"evaluation": evaluation_rows, "tuning": sample_per_class(other_rows, 60)}


def load_split(name: SplitName) -> list[Abstract]:
    """Return the split `name`.

    The "unseen" texts are in neither frozen split, so not bundled. The "fitting" rows, of the risk
    model, are all those that share no text with the evaluation rows.
    """
    corpus, rows_by_split = read_corpus(), json.loads(SPLITS_PATH.read_bytes())
    if name in rows_by_split:
        return [corpus[row] for row in rows_by_split[name]]
    excluded_splits = ["evaluation"] if name == "fitting" else rows_by_split
    excluded_texts = {corpus[row].text for split in excluded_splits for row in rows_by_split[split]}
    return [abstract for abstract in corpus if abstract.text not in excluded_texts]


def load_single_label_ids() -> set[str]:
    """Return the IDs of the rows whose text has exactly one disease category in OHSUMED."""
    return {f"test:{row}" for row in json.loads(SINGLE_LABEL_ROWS_PATH.read_bytes())}


def select_by_length(percentile: int, split_name: SplitName = "evaluation") -> Abstract:
    """Return the abstract at `percentile` of length in the split `split_name`."""
    abstracts = sorted(load_split(split_name), key=lambda abstract: len(abstract.text))
    return abstracts[(len(abstracts) - 1) * percentile // 100]


if __name__ == "__main__":
    SPLITS_PATH.write_text(json.dumps(draw_splits(read_corpus())) + "\n")
