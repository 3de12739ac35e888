"""Removal of HTML, JATS and MathML tags and character entities from a field.

An HTML parser would take the "<b and c>" of "a<b and c>d" for a tag. Only well-formed tags are
matched here, so comparisons stay literal.
"""

import html
import re
from html.entities import html5

from xai_core.readers.record import format_items

_HEADING_NAMES = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "title", "st"])
_BLOCK_NAMES = _HEADING_NAMES | frozenset(
    """abstract abstracttext blockquote body br dd div dl dt hr label li list list-item ol p para
    sec section simple-para table tbody td th thead tr ul""".split()  # noqa: SIM905
)
_INLINE_NAMES = frozenset(
    """a b big bold cite code em emphasis ext-link font i img inf inline-formula it italic math mi
    mn mo monospace mrow msub msup mtext named-content sc scp small span strong styled-content sub
    subscript sup superscript tex-math tt u underline uri xref""".split()  # noqa: SIM905
)

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_TAG = re.compile(
    r"<(?P<slash>/?)(?P<prefix>(?:jats|mml|ns\d|ce|o|xhtml):)?(?P<name>[A-Za-z][\w-]{0,30})"
    r"""(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[\w#%]++))*+\s*+/?>"""
)
_WRAPPER = re.compile(r"<!--[^<>]*-->|<!\[CDATA\[|\]\]>(?=\s*(?:<|$))")
# Without a caret, 10<sup>9</sup> would become 109. The tokenizer maps superscript digits likewise.
_EXPONENT = re.compile(
    r"(?<=\d)(?=<(?:\w+:)?sup(?:erscript)?>\s?[-+\u2212\u2013]?\s?(?:\d|</))", re.IGNORECASE
)
_SPLIT_EXPONENT = re.compile(r"</sup><sup>", re.IGNORECASE)


def remove_markup(text: str, left_out: list[str]) -> str:
    """Decode the entities of `text` and remove its tags, and list both in `left_out`."""
    if "&" in text:
        text = _decode_entities(text, left_out)
    if "<" in text and ("<!" in text or _TAG.search(text)):
        text = _remove_tags(text, left_out)
    return text


def _decode_entities(text: str, left_out: list[str]) -> str:
    entities: dict[str, None] = {}

    def decode_entity(match: re.Match[str]) -> str:
        if match[0][1] != "#" and match[0][1:] not in html5:
            return match[0]
        entities[match[0]] = None
        return html.unescape(match[0])

    for _ in range(3):  # each export of an export escapes the ampersand again
        text = _ENTITY.sub(decode_entity, text)
    if entities:
        left_out.append(f"Character entities {format_items(entities)}")
    return text


def _remove_tags(text: str, left_out: list[str]) -> str:
    tags = list(_TAG.finditer(text))
    closed_names = {tag["name"].lower() for tag in tags if tag["slash"]}
    open_names = {tag["name"].lower() for tag in tags if not tag["prefix"] and tag[0][-2] != "/"}
    if any(len(name) > 1 for name in open_names - closed_names - _BLOCK_NAMES - _INLINE_NAMES):
        return text  # a text that mentions a tag, such as <script>, is not written in markup
    removed_tags: dict[str, None] = {}

    def replace_tag(match: re.Match[str]) -> str:
        name = match["name"].lower()
        if len(name) == 1 and name != "p" and name not in closed_names:  # as in a<b>c
            return match[0]
        removed_tags[f"<{match['prefix'] or ''}{name}>"] = None
        if match["slash"] and name in _HEADING_NAMES and text[match.start() - 1].isalnum():
            return ": "
        return " " if name in _BLOCK_NAMES else ""

    text = _EXPONENT.sub("^", _SPLIT_EXPONENT.sub("", _WRAPPER.sub("", text)))
    plain_text = _TAG.sub(replace_tag, text)
    if removed_tags:
        left_out.append(f"Markup {format_items(removed_tags)}")
    return plain_text
