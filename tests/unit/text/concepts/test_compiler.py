import gzip

import pytest

from xai_core.errors import InputError, StorageError
from xai_core.text.concepts.compiled_file import read_header
from xai_core.text.concepts.compiler import compile_vocabulary
from xai_core.text.concepts.tagger import tag_concepts
from xai_core.text.concepts.vocabulary import (
    BUNDLED_PATH,
    Concept,
    get_mesh_credit,
    get_vocabulary_version,
)

XML = b"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet LanguageCode="eng"><DescriptorRecord DescriptorClass="1">
  <DescriptorUI>D999999</DescriptorUI>
  <DescriptorName><String>Fever, Example</String></DescriptorName>
  <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
    <DescriptorUI>D020521</DescriptorUI><DescriptorName><String>Stroke</String></DescriptorName>
  </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
  <TreeNumberList><TreeNumber>C01.999</TreeNumber></TreeNumberList>
  <ConceptList><Concept><TermList>
    <Term><String>Sample Pyrexia</String></Term>
  </TermList></Concept></ConceptList>
</DescriptorRecord></DescriptorRecordSet>"""
TSV = b"id\tname\ttree_numbers\tentry_terms\nD999999\tFever, Example\tC01.999\tSample Pyrexia\n"


@pytest.fixture
def install_release(tmp_path, monkeypatch):
    def install(content):
        (tmp_path / "desc2031").write_bytes(content)
        compile_vocabulary(tmp_path / "desc2031", tmp_path / "mesh.lexicon")
        monkeypatch.setenv("XAI_AUDIT_MESH", str(tmp_path / "mesh.lexicon"))

    return install


@pytest.mark.parametrize("content", [XML, gzip.compress(XML), TSV], ids=["xml", "gzip", "tsv"])
def test_compile_vocabulary_release_replaces_the_bundled_one(install_release, content):
    text = "Example fevers, or sample pyrexia, precede stroke."
    tag_concepts(text)  # fills the cache from the bundled release
    install_release(content)
    expected_concept = Concept("D999999", "Fever, Example", ("C01.999",))
    assert [mention.concept for mention in tag_concepts(text)] == [expected_concept] * 2


def test_compile_vocabulary_year_in_file_name_is_in_version_and_credit(install_release):
    install_release(XML)
    assert get_vocabulary_version().startswith("mesh2031-")
    assert "(MeSH) 2031" in get_mesh_credit()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"a,b\n1,2\n",
        b"\xff\xfe\x00",
        XML[:-40],
        gzip.compress(XML)[:-40],
        b"<html/>",
        TSV + b"D1",
    ],
    ids=["empty", "csv", "binary", "truncated-xml", "truncated-gzip", "html", "no-name"],
)
def test_compile_vocabulary_invalid_source_raises_and_keeps_output(tmp_path, content):
    (tmp_path / "source").write_bytes(content)
    (tmp_path / "output").write_text("previous")
    with pytest.raises(InputError, match="source"):
        compile_vocabulary(tmp_path / "source", tmp_path / "output")
    assert (tmp_path / "output").read_text() == "previous"


@pytest.mark.parametrize(
    ("output_name", "error_type"), [("source", InputError), ("missing/output", StorageError)]
)
def test_compile_vocabulary_invalid_output_path_raises(tmp_path, output_name, error_type):
    (tmp_path / "source").write_bytes(XML)
    with pytest.raises(error_type, match=output_name):
        compile_vocabulary(tmp_path / "source", tmp_path / output_name)


def test_compile_vocabulary_bundled_source_reproduces_bundled_file(tmp_path):
    compile_vocabulary(BUNDLED_PATH.with_suffix(".tsv.gz"), tmp_path / "output")
    assert read_header(tmp_path / "output") == read_header(BUNDLED_PATH)
