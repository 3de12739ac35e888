"""Streaming XML parsing with bounded memory and time."""

from collections.abc import Iterable
from xml.parsers import expat

from xai_core.readers import limits
from xai_core.readers.record import FormatError

CHUNK_BYTES = 2**16


class XmlHandler:
    """Base class of a parser that receives events and builds no tree.

    Attributes:
        path: The names of the open elements, from the root to the current one.
        element_count: The number of elements in all documents that were parsed.
    """

    def __init__(self) -> None:
        self.path: list[str] = []
        self.element_count = 0

    def handle_start(self, name: str, attributes: dict[str, str]) -> None:
        """Handle the start tag `name` with `attributes`, which is already last in `path`."""

    def handle_end(self, name: str) -> None:
        """Handle the end tag `name`, which is still last in `path`."""

    def handle_text(self, text: str) -> None:
        """Handle `text`, a part of the current element's character data."""

    def parse_chunks(self, chunks: Iterable[bytes], encoding: str | None = None) -> None:
        """Parse the document in `chunks`, in `encoding` or else in the one that it declares."""
        names: dict[str, str] = {}
        parser = expat.ParserCreate(encoding, intern=names)
        parser.buffer_text = True
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self.handle_text
        parser.StartDoctypeDeclHandler = _reject_internal_subset
        parser.SkippedEntityHandler = lambda name, _: self.handle_text(f"&{name};")
        byte_count = 0
        try:
            for chunk in chunks:
                parser.Parse(chunk)
                byte_count += len(chunk)
                if byte_count - parser.CurrentByteIndex > limits.MAX_XML_TAG_BYTES:
                    raise limits.create_limit_error(limits.MAX_XML_TAG_BYTES, "bytes in one tag")
                if len(names) > limits.MAX_XML_NAMES:
                    raise limits.create_limit_error(limits.MAX_XML_NAMES, "distinct XML names")
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise FormatError(f"has invalid XML: {error}.") from error
        except (LookupError, ValueError) as error:
            raise FormatError(
                f"declares an XML encoding that cannot be read ({error}). Save it as UTF-8."
            ) from error

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        self.path.append(name)
        self.element_count += 1
        if len(self.path) > limits.MAX_XML_DEPTH:
            raise FormatError(f"nests XML deeper than the limit of {limits.MAX_XML_DEPTH} levels.")
        if self.element_count > limits.MAX_XML_ELEMENTS:
            raise limits.create_limit_error(limits.MAX_XML_ELEMENTS, "XML elements")
        self.handle_start(name, attributes)

    def _end_element(self, name: str) -> None:
        self.handle_end(name)
        self.path.pop()


def _reject_internal_subset(
    _name: str, _system_id: str | None, _public_id: str | None, has_internal_subset: bool
) -> None:
    if has_internal_subset:  # entities and attribute defaults can expand without bound
        raise FormatError("declares entities or other definitions in its XML DOCTYPE. Remove them.")
