"""Explain the example abstracts under `fast`, and write the results into the package."""

from scripts.study_builder import build_study_file
from xai_core.domain.abstract import Abstract
from xai_core.services.profiles import load_profile
from xai_core.services.study_design import Design, build_records
from xai_core.storage.bundled import EXAMPLES_PATH, read_example_texts
from xai_core.views.terminal import format_case_text


def main() -> None:
    """Update EXAMPLES_PATH, and print each example's result."""
    abstracts = [Abstract(title, text) for title, text in read_example_texts().items()]
    design = Design(load_profile("fast"), explain=len(abstracts), checks=())
    study = build_study_file(
        EXAMPLES_PATH,
        build_records(abstracts, design),
        design,
        source="Synthetic examples",
        command="python -m scripts.build_examples",
    )
    for case in study.cases:
        print(format_case_text(case.name, case))


if __name__ == "__main__":
    main()
