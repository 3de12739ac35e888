import pytest

from scripts import study_builder
from tests.support.texts import make_abstracts
from xai_core.application import create_codec
from xai_core.services.study_design import Design, build_records
from xai_core.storage.bundled import read_bundled_study


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sample.jsonl"


@pytest.fixture
def build_study(path, fake_profile, monkeypatch, tmp_path_factory):
    """Build the file on an empty cache, and return the study that it then holds."""

    def build(**options):
        monkeypatch.setattr(study_builder, "WORK_DIRECTORY", tmp_path_factory.mktemp("work"))
        design = Design(fake_profile, **options)
        records = build_records(make_abstracts(5), design)
        study_builder.build_study_file(path, records, design, source="Test", command="build")
        return read_bundled_study(path, create_codec())

    return build


def test_build_study_file_new_file_writes_finished_study(build_study):
    study = build_study(explain=2)
    assert study.name == "sample"
    assert len(study.cases) == 5
    assert len(study.explained_cases) == 2
    assert study.is_finished


def test_build_study_file_finished_file_runs_no_pass(build_study, path, fake_classifier):
    build_study(explain=2)
    content, pass_count = path.read_bytes(), fake_classifier.pass_count
    build_study(explain=2)
    assert fake_classifier.pass_count == pass_count
    assert path.read_bytes() == content


def test_build_study_file_other_checks_keeps_previous_results(build_study):
    (previous,) = build_study(explain=1, checks=("stability",)).explained_cases
    cases = {case.id: case for case in build_study(explain=2).explained_cases}
    assert len(cases) == 2
    assert cases[previous.id].explanations == previous.explanations
    assert set(cases[previous.id].findings) == {"stability", "patterns"}
