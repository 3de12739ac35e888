"""A minimal HTML parser for assertions on rendered views."""

from html.parser import HTMLParser


class ParsedHtml(HTMLParser):
    """The visible `text` of `html`, and its `elements` as (tag, attributes)."""

    def __init__(self, html):
        super().__init__()
        self.text, self.elements, self._is_hidden = "", [], False
        self.feed(str(html))

    @property
    def tags(self):
        return [tag for tag, _ in self.elements]

    def find_attributes(self, name):
        """Return the attributes of each element that has the attribute `name`."""
        return [attributes for _, attributes in self.elements if name in attributes]

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._is_hidden = tag in ("script", "style")

    def handle_endtag(self, tag):
        self._is_hidden = False

    def handle_data(self, data):
        if not self._is_hidden:
            self.text += data
