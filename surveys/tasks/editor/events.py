"""The editor's events and their details. Offsets count UTF-16 units, as browsers do."""

from typing import Literal, TypedDict


class Nothing(TypedDict):
    pass


class Opening(TypedDict):
    text: str


class TextEdit(TypedDict):
    """At the offset `at`, `removed` gives way to `text`."""

    at: int
    removed: str
    text: str
    # The browser's name for the input, such as insertText or insertFromPaste, or the script's own.
    how: str


class Key(TypedDict):
    # Phones and input methods name no key. An edit made without any is "keyless".
    kind: Literal[
        "letter", "digit", "space", "symbol", "erase", "navigation", "command", "unnamed", "keyless"
    ]


class Paste(TypedDict):
    length: int


class Composition(TypedDict):
    phase: Literal["start", "end"]
    text: str


class SuggestionsShown(TypedDict):
    texts: list[str]


class SuggestionAccepted(TypedDict):
    text: str
    # Its line in the list, from 1.
    rank: int
    # What accepted it, such as key, mouse or touch.
    by: str


KINDS: dict[str, type] = {
    "open": Opening,
    "edit": TextEdit,
    "key": Key,
    "paste": Paste,
    "composition": Composition,
    "focus": Nothing,
    "blur": Nothing,
    "shown": SuggestionsShown,
    "accepted": SuggestionAccepted,
    "submit": Nothing,
    "close": Nothing,
}
