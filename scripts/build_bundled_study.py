"""Compute a bundled study, or extend it, and write it into the package.

The command resumes from the bundled file, so a run on any machine adds to the previous runs.
Explanations outside the sample that --explain selects are dropped from the file.
"""

import argparse
import shlex
import sys
from dataclasses import replace

from benchmarks.splits import load_split, read_corpus
from scripts.study_builder import build_study_file
from xai_core.domain.agreement import is_too_short
from xai_core.domain.case import Case
from xai_core.domain.explanation import TOP_K
from xai_core.domain.study import Study, StudyRecord
from xai_core.services.profiles import load_profile
from xai_core.services.study_design import (
    DEFAULT_CHECKS,
    Design,
    build_records,
    draw_random_sample,
    interleave_groups,
)
from xai_core.storage.bundled import STUDIES_DIRECTORY
from xai_core.storage.corpus import CORPUS_CREDIT

# At its default budget of 1,000, `paper` takes hours per abstract on a CPU.
PROFILES = {"fast": load_profile("fast"), "paper": replace(load_profile("paper"), budget=250)}


def build_evaluation_records(design: Design) -> list[StudyRecord]:
    """Return the evaluation rows that `design` draws, with labels listed over the whole corpus."""
    evaluation_ids = {abstract.id for abstract in load_split("evaluation")}
    return build_records(read_corpus(), design, lambda abstract: abstract.id in evaluation_ids)


def select_shortest_correct(study: Study) -> list[Case]:
    """Return the shortest correctly classified cases of `study`, balanced by class.

    The paper explained one correctly classified abstract of each class.
    """
    cases_by_label: dict[str | None, list[Case]] = {}
    for case in sorted(study.labeled_cases, key=lambda case: len(case.text)):
        if not case.is_misclassified and not is_too_short(len(case.features), TOP_K):
            cases_by_label.setdefault(case.true_label, []).append(case)
    return interleave_groups(cases_by_label.values())[: study.manifest.explain_count]


def main() -> None:
    """Build the study that the command-line arguments describe."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROFILES)
    parser.add_argument("--per-class", type=int)
    parser.add_argument("--explain", type=int, default=0)
    parser.add_argument("--checks", default=",".join(DEFAULT_CHECKS))
    arguments = parser.parse_args()
    checks = tuple(filter(None, arguments.checks.split(",")))
    design = Design(PROFILES[arguments.name], arguments.per_class, arguments.explain, checks)
    build_study_file(
        STUDIES_DIRECTORY / f"{arguments.name}.jsonl",
        build_evaluation_records(design),
        design,
        source=f"Evaluation rows of the {CORPUS_CREDIT}",
        command=shlex.join(["python", "-m", "scripts.build_bundled_study", *sys.argv[1:]]),
        draw_sample=select_shortest_correct if arguments.name == "paper" else draw_random_sample,
    )


if __name__ == "__main__":
    main()
