import shlex
import shutil
from dataclasses import replace

import pytest

from scripts import build_bundled_study
from scripts.build_bundled_study import select_shortest_correct
from xai_core import api
from xai_core.domain.taxonomy import CORPUS_CLASS_KEYS
from xai_core.storage.bundled import STUDIES_DIRECTORY

pytestmark = pytest.mark.usefixtures("corpus")


@pytest.mark.parametrize("name", build_bundled_study.PROFILES)
def test_main_recorded_command_reproduces_bundled_file(name, tmp_path, monkeypatch):
    path = STUDIES_DIRECTORY / f"{name}.jsonl"
    copy_path = shutil.copyfile(path, tmp_path / path.name)
    _python, _option, *arguments = shlex.split(api.open_study(name).manifest.command)
    monkeypatch.setattr("sys.argv", arguments)
    monkeypatch.setattr(build_bundled_study, "STUDIES_DIRECTORY", tmp_path)
    monkeypatch.delattr("xai_core.models.loading.ModelCache.get_classifier")
    build_bundled_study.main()
    assert copy_path.read_bytes() == path.read_bytes()


def test_select_shortest_correct_returns_shortest_correct_case_per_class():
    study = api.open_study("fast")
    manifest = replace(study.manifest, explain_count=5)
    selected = select_shortest_correct(replace(study, manifest=manifest))
    assert sorted(case.label for case in selected) == sorted(CORPUS_CLASS_KEYS)
    for case in selected:
        candidates = [
            other
            for other in study.cases
            if other.true_label == other.label == case.true_label and len(other.features) > 25
        ]
        assert case == min(candidates, key=lambda other: len(other.text))
