"""The text that a log leads to."""

from collections.abc import Iterable
from typing import cast

from surveys.events import Event
from surveys.tasks.editor.events import Opening, TextEdit

# Edits are applied to these bytes, two to a unit, because a Python string would count an emoji as one.
UNITS = "utf-16-le"


def replay(events: Iterable[Event]) -> str | None:
    """Return the text as last submitted, or None if it never was or an edit on the way does not fit."""
    texts: dict[int, bytes | None] = {}
    submitted = None
    # Each detail was checked against its kind's shape when it arrived.
    for _, kind, detail, sitting in events:
        if kind == "edit":
            texts[sitting] = _edited(texts.get(sitting), cast(TextEdit, detail))
        elif kind == "open":
            texts[sitting] = cast(Opening, detail)["text"].encode(UNITS)
        elif kind == "submit":
            submitted = texts.get(sitting)
    return None if submitted is None else submitted.decode(UNITS, "replace")


def _edited(text: bytes | None, edit: TextEdit) -> bytes | None:
    start, old = 2 * edit["at"], edit["removed"].encode(UNITS)
    if text is None or not 0 <= start <= len(text) or not text.startswith(old, start):
        return None
    return text[:start] + edit["text"].encode(UNITS) + text[start + len(old) :]


def as_submitted(text: str) -> str:
    """Browsers send a line break as two characters, and the database cannot hold a null."""
    return text.replace("\r\n", "\n").replace("\0", "\ufffd")
