"""The editor's events and their details. Offsets count UTF-16 units, as browsers do."""

from typing import Literal, TypedDict


class Nothing(TypedDict):
    pass


class Opening(TypedDict):
    text: str


class Edit(TypedDict):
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


class Shown(TypedDict):
    texts: list[str]


class Accepted(TypedDict):
    text: str
    rank: int
    by: str


KINDS = {
    "open": Opening,
    "edit": Edit,
    "key": Key,
    "paste": Paste,
    "composition": Composition,
    "focus": Nothing,
    "blur": Nothing,
    "shown": Shown,
    "accepted": Accepted,
    "submit": Nothing,
    "close": Nothing,
}
