"""What a drawn form would send as it stands, read from its HTML so that any widget will do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser

# The values that are sent under each control's name.
Values = Mapping[str, list[str]]
Attributes = dict[str, str]

HOLDERS = {"field", "form-row"}
NOT_VALUES = {"submit", "button", "reset", "image", "file", "password"}
VOID_TAGS = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


@dataclass
class Field:
    """Controls that make one value: all those in one `.field` or `data-together` element, or a lone one.

    A control within `data-with="name"` belongs to the field of the earlier control of that name.
    """

    label: str = ""
    values: dict[str, list[str]] = field(default_factory=dict)
    # The words for each value that can be picked, by the control's name and that value.
    options: dict[str, dict[str, str]] = field(default_factory=dict)
    end: int = 0  # the place in the HTML for a note about it

    @property
    def title(self) -> str:
        return " ".join(self.label.split()).removesuffix(":") or next(iter(self.values))

    def in_words(self, values: Values) -> str:
        """Return these values as a reader of the page would name them."""
        if [list(options) for options in self.options.values()] == [["on"]]:
            return "Ticked" if any(values.get(name) for name in self.values) else "Not ticked"
        columns = []
        for name in self.values:
            options = self.options.get(name, {})
            columns.append([options.get(value, value).strip() for value in values.get(name, [])])
        # Controls that repeat under their names are rows of a list.
        rows = zip(*columns, strict=True) if len(set(map(len, columns))) == 1 else columns
        lines = [" · ".join(filter(None, row)) for row in rows]
        return "\n".join(filter(None, lines))


@dataclass
class Element:
    tag: str
    attributes: Attributes
    holder: Field | None = None
    text: str = ""


class DrawnForm(HTMLParser):
    """One `<form>` element. `data-guard` on it, or within it, says that it edits what is stored."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.html = html
        self.action = ""
        self.edits = False
        self.adds = False  # `data-guard="new"`: its first values are only suggestions
        self.fields: list[Field] = []
        self._by_name: dict[str, Field] = {}
        self._formsets: dict[str, Field] = {}  # by prefix
        self._open: list[Element] = []
        self._options: list[Element] = []
        self._box: tuple[dict[str, str], str] | None = None  # where the words after a box go
        self._line_starts = [0]
        for line in html.split("\n"):
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        element = Element(tag, attributes, self._open[-1].holder if self._open else None)
        if tag == "form":
            self.action = attributes.get("action", "")
        if "data-guard" in attributes:
            self.edits, self.adds = True, attributes["data-guard"] == "new"
        is_holder = "data-together" in attributes or HOLDERS & set(attributes.get("class", "").split())
        if is_holder and element.holder is None:
            element.holder = Field(attributes.get("aria-label", ""))
        if tag == "input":
            self._read_input(element)
        if tag not in VOID_TAGS:
            self._open.append(element)

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[-1].text += data
        if self._box:
            options, value = self._box
            options[value] += data

    def handle_endtag(self, tag: str) -> None:
        while any(element.tag == tag for element in self._open):
            element = self._open.pop()
            self._close(element)
            if element.tag == tag:
                return

    def _close(self, element: Element) -> None:
        if element.holder and not (self._open and self._open[-1].holder):
            element.holder.end = self._place()
        if element.tag in ("label", "legend"):
            self._box = None
            if element.holder and not element.holder.label:
                element.holder.label = element.text
        elif element.tag == "option":
            self._options.append(element)
        elif element.tag == "select":
            self._read_select(element)
        elif element.tag == "textarea" and (owner := self._field_for(element)):
            self._send(owner, element, [element.text.removeprefix("\n")])

    def _read_input(self, element: Element) -> None:
        attributes = element.attributes
        kind = attributes.get("type", "text")
        if kind in NOT_VALUES or not (owner := self._field_for(element)):
            return
        value = attributes.get("value", "")
        if kind in ("checkbox", "radio"):
            value = attributes.get("value", "on")
            options = owner.options.setdefault(attributes["name"], {})
            options[value] = ""
            if any(each.tag == "label" for each in self._open):
                self._box = (options, value)
            if "checked" not in attributes:
                return
        elif kind != "hidden":
            value = value.replace("\r", "").replace("\n", "")  # as a browser does
        self._send(owner, element, [value])

    def _read_select(self, element: Element) -> None:
        options, self._options = self._options, []
        if not (owner := self._field_for(element)):
            return
        words, chosen = {}, []
        for option in options:
            value = option.attributes.get("value", " ".join(option.text.split()))
            words[value] = option.text if value else ""
            if "selected" in option.attributes:
                chosen.append(value)
        if "multiple" not in element.attributes:
            chosen = chosen[-1:] or list(words)[:1]
        owner.options.setdefault(element.attributes["name"], {}).update(words)
        self._send(owner, element, chosen)

    def _field_for(self, control: Element) -> Field | None:
        """Return the field that a control is part of, or None if a browser would not send the control."""
        name = control.attributes.get("name", "")
        is_disabled = any("disabled" in element.attributes for element in (control, *self._open))
        if name in ("", "csrfmiddlewaretoken") or is_disabled:
            return None
        if name not in self._by_name:
            owner = self._formset_of(name) or self._partner_of(control) or control.holder
            owner = owner or Field(control.attributes.get("aria-label", ""))
            if not owner.values:
                self.fields.append(owner)
            owner.values[name] = []
            self._by_name[name] = owner
        return self._by_name[name]

    def _partner_of(self, control: Element) -> Field | None:
        names = (element.attributes.get("data-with", "") for element in (control, *self._open))
        return self._by_name.get(next(filter(None, names), ""))

    def _formset_of(self, name: str) -> Field | None:
        """A formset names its rows by position, so all of it is one field. Its count of rows comes first."""
        if name.endswith("-TOTAL_FORMS"):
            self._formsets[name.removesuffix("TOTAL_FORMS")] = Field(name.removesuffix("-TOTAL_FORMS"))
        return next((owner for prefix, owner in self._formsets.items() if name.startswith(prefix)), None)

    def _send(self, owner: Field, control: Element, values: list[str]) -> None:
        # A template holds the controls of a row that the page's script can add.
        if not any(element.tag == "template" for element in self._open):
            owner.values[control.attributes["name"]] += values

    def _place(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column
