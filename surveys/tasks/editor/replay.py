"""The text that a log leads to."""

from collections.abc import Iterable

from surveys.events import Event

# Edits are applied to these bytes, two to a unit, because a Python string would count an emoji as one.
UNITS = "utf-16-le"


def replay(events: Iterable[Event]) -> str | None:
    """The text when it was last submitted. None if it never was, or if an edit on the way does not fit."""
    texts: dict[int, bytes | None] = {}
    submitted = None
    for _, kind, detail, sitting in events:
        if kind == "edit":
            texts[sitting] = _edited(texts.get(sitting), detail["at"], detail["removed"], detail["text"])
        elif kind == "open":
            texts[sitting] = detail["text"].encode(UNITS)
        elif kind == "submit":
            submitted = texts.get(sitting)
    return None if submitted is None else submitted.decode(UNITS, "replace")


def _edited(text: bytes | None, at: int, removed: str, added: str) -> bytes | None:
    start, old = 2 * at, removed.encode(UNITS)
    if text is None or not 0 <= start <= len(text) or not text.startswith(old, start):
        return None
    return text[:start] + added.encode(UNITS) + text[start + len(old) :]


def as_submitted(text: str) -> str:
    """Browsers send a line break as two characters, and the database cannot hold a null."""
    return text.replace("\r\n", "\n").replace("\0", "\ufffd")
