"""Case IDs, profile fingerprints and input digests equal those of release 0.1.0."""

from dataclasses import dataclass, fields, replace
from itertools import product
from types import SimpleNamespace

import pytest

from tests.contract.frozen import load_released
from xai_core import api
from xai_core.domain.taxonomy import Taxonomy
from xai_core.services import study_design
from xai_core.services.requests import create_request

RELEASED = load_released("identifiers")


def compute_case_ids(profile):
    pairs = product(RELEASED["texts"], RELEASED["seeds"])
    return [create_request(text, profile, seed=seed).case_id for text, seed in pairs]


def compute_input_digest(rows, design=None):
    abstracts = [api.Abstract(record_id, text, tuple(labels)) for record_id, text, labels in rows]
    with api.prepare_study("ward", abstracts, design):
        return api.open_study("ward").manifest.input_digest


@pytest.mark.parametrize(
    "expected", RELEASED["profiles"], ids=lambda row: "-".join(map(str, row["options"].values()))
)
def test_profile_identifiers_match_release(expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in RELEASED["taxonomy_files"].items():
        (tmp_path / name).write_text(content, "utf-8")
    profile = api.load_profile(**expected["options"])
    assert profile.name == expected["name"]
    assert profile.fingerprint == expected["fingerprint"]
    assert compute_case_ids(profile) == expected["case_ids"]


def test_case_ids_ignore_added_taxonomy_field():
    @dataclass(frozen=True)
    class ExtendedTaxonomy(Taxonomy):
        added_field: bool = False

    profile = api.load_profile("fast")
    values = {field.name: getattr(profile.taxonomy, field.name) for field in fields(Taxonomy)}
    extended_profile = replace(profile, taxonomy=ExtendedTaxonomy(**values))
    assert compute_case_ids(extended_profile) == RELEASED["profiles"][0]["case_ids"]


@pytest.mark.parametrize("expected", RELEASED["studies"])
def test_input_digest_matches_release(expected):
    design = api.Design(api.load_profile(expected["profile"]), **expected["design"])
    assert compute_input_digest(RELEASED["abstracts"], design) == expected["input_digest"]


def test_released_study_with_unmapped_labels_resumes(fake_profile, monkeypatch):
    expected = RELEASED["study_with_unmapped_labels"]
    abstracts = [
        api.Abstract(name, text, tuple(labels)) for name, text, labels in expected["abstracts"]
    ]
    design = api.Design(fake_profile)
    with monkeypatch.context() as patch:  # 0.1.0 kept these labels as typed
        patch.setattr(study_design, "map_labels", lambda rows, _: SimpleNamespace(abstracts=rows))
        assert compute_input_digest(expected["abstracts"]) == expected["input_digest"]
        before = api.run_study("mapped", abstracts, design)
    after = api.run_study("mapped", abstracts, design)
    assert [case.id for case in after.cases] == [case.id for case in before.cases]
    assert len(after.labeled_cases) > len(before.labeled_cases)
    relabeled = [replace(abstract, true_labels=("general",)) for abstract in abstracts]
    with pytest.raises(api.InputError, match="other records"):
        api.run_study("mapped", relabeled, design)
