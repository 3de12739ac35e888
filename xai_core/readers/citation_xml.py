"""PubMed XML and EndNote XML."""

from collections import defaultdict
from functools import partial

from xai_core.readers import limits
from xai_core.readers.cells import Fields, load_citation_cells
from xai_core.readers.record import FormatError, ParsedFile, Record, is_placeholder
from xai_core.readers.xml_stream import CHUNK_BYTES, XmlHandler

_PUBMED, _ENDNOTE = "PubMed XML", "EndNote XML"
_FORMATS_BY_ROOT = {"xml": _ENDNOTE, "records": _ENDNOTE}
_RECORD_NAMES = {
    _PUBMED: ("PubmedArticle", "PubmedBookArticle", "MedlineCitation"),
    _ENDNOTE: ("record",),
}
_TITLE_NAMES = ("ArticleTitle", "BookTitle", "title")
_ID_NAMES = ("PMID", "rec-number", "accession-num", "electronic-resource-num")
_FIELD_NAMES = frozenset(
    ["AbstractText", "abstract", "CopyrightInformation", *_TITLE_NAMES, *_ID_NAMES]
)
_INLINE_NAMES = frozenset(["style", "b", "i", "u", "sub", "sup"])
_TYPE_ATTRIBUTES = ("IdType", "EIdType")


def parse_citation_xml(content: bytes, encoding: str | None = None) -> ParsedFile:
    """Parse the XML `content`, in `encoding` or else in the one that it declares."""
    handler = _CitationHandler()
    _parse_content(handler, content, encoding)
    read_fields = partial(_read_fields, content, encoding, handler.format_name)
    load_cells = partial(load_citation_cells, read_fields, handler.records)
    return ParsedFile(handler.format_name, handler.records, (), load_cells)


def _parse_content(handler: XmlHandler, content: bytes, encoding: str | None) -> None:
    starts = range(0, len(content), CHUNK_BYTES)
    handler.parse_chunks((content[start : start + CHUNK_BYTES] for start in starts), encoding)


def _read_fields(content: bytes, encoding: str | None, format_name: str) -> list[Fields]:
    handler = _FieldHandler(_RECORD_NAMES[format_name])
    _parse_content(handler, content, encoding)
    return handler.entries


class _FieldHandler(XmlHandler):
    """Collects the text of every element of a record, under the name "parent/element"."""

    def __init__(self, record_names: tuple[str, ...]) -> None:
        super().__init__()
        self.entries: list[Fields] = []
        self._record_names = record_names
        self._fields: dict[str, list[str]] = {}
        self._open_fields: list[tuple[str, list[str]]] = []  # the name and the text of each

    def handle_start(self, name: str, attributes: dict[str, str]) -> None:
        if self._is_field(name) or name in self._record_names:
            id_types = (attributes[key] for key in _TYPE_ATTRIBUTES if key in attributes)
            label_parts = [f"{attributes['Label']}: "] if "Label" in attributes else []
            self._open_fields.append(("/".join([*self.path[-2:], *id_types]), label_parts))

    def handle_text(self, text: str) -> None:
        if self._open_fields:
            self._open_fields[-1][1].append(text)

    def handle_end(self, name: str) -> None:
        if self._is_field(name):
            field_name, text_parts = self._open_fields.pop()
            if text := "".join(text_parts).strip():
                self._fields.setdefault(field_name, []).append(text)
            if not self._open_fields:
                self.entries.append(self._fields)
                self._fields = {}

    def _is_field(self, name: str) -> bool:
        return bool(self._open_fields) and name not in _INLINE_NAMES and ":" not in name


class _CitationHandler(XmlHandler):
    def __init__(self) -> None:
        super().__init__()
        self.format_name = ""
        self.records: list[Record] = []
        self._record_depth = 0  # 0 outside a record
        self._field_depth = 0  # 0 outside a field
        self._fields: defaultdict[str, list[str]] = defaultdict(list)
        self._field_key = ""
        self._section_label = ""
        self._other_abstract_key = ""
        self._text_parts: list[str] = []
        self._superscript_depths: list[int] = []

    def handle_start(self, name: str, attributes: dict[str, str]) -> None:
        if self._field_depth:
            if name == "sup" or "superscript" in attributes.get("face", ""):
                self._superscript_depths.append(len(self.path))
                self._text_parts.append("<sup>")  # remove_markup keeps exponents apart
        elif self._record_depth:
            if name in _FIELD_NAMES:
                self._field_depth = len(self.path)
                is_other = self.path[-2] == "OtherAbstract" and name == "AbstractText"
                self._field_key = self._other_abstract_key if is_other else name
                self._section_label = attributes.get("Label", "")
            elif name == "OtherAbstract":
                is_english = attributes.get("Language", "eng").lower().startswith("en")
                is_first = is_english and "OtherAbstract" not in self._fields
                self._other_abstract_key = "OtherAbstract" if is_first else "Translation"
        else:
            self.format_name = self.format_name or _detect_format(name)
            if name in _RECORD_NAMES[self.format_name]:
                self._record_depth = len(self.path)

    def handle_text(self, text: str) -> None:
        if self._field_depth:
            self._text_parts.append(text)

    def handle_end(self, name: str) -> None:
        depth = len(self.path)
        if depth == self._field_depth:
            if (text := "".join(self._text_parts)).strip():
                label = f"{self._section_label}: " if self._section_label else ""
                self._fields[self._field_key].append(label + text)
            self._field_depth = 0
            self._text_parts.clear()
        elif depth == self._record_depth:
            if len(self.records) == limits.MAX_RECORDS:
                raise limits.create_limit_error(limits.MAX_RECORDS, "records")
            self.records.append(_build_record(self._fields))
            self._record_depth = 0
            self._fields.clear()
        elif self._superscript_depths and depth == self._superscript_depths[-1]:
            self._superscript_depths.pop()
            self._text_parts.append("</sup>")


def _detect_format(root_name: str) -> str:
    if root_name.startswith(("Pubmed", "MedlineCitation")):
        return _PUBMED
    if root_name not in _FORMATS_BY_ROOT:
        raise FormatError(
            f"is XML with the root element <{root_name[:40]}>, not PubMed's or EndNote's XML."
        )
    return _FORMATS_BY_ROOT[root_name]


def _build_record(fields: defaultdict[str, list[str]]) -> Record:
    abstract = " ".join(fields["AbstractText"] or fields["abstract"])
    if is_placeholder(abstract):
        abstract = " ".join(fields.pop("OtherAbstract", []))
    title, record_id = (
        next((fields[name][0] for name in names if name in fields), "")
        for names in (_TITLE_NAMES, _ID_NAMES)
    )
    left_out = (*fields["CopyrightInformation"], *fields["OtherAbstract"], *fields["Translation"])
    return Record(abstract, title, record_id, left_out=left_out)
