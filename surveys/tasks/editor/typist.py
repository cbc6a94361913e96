"""A simulated person at the editor, who leaves the events that its script would."""

import random

from surveys.events import Event
from surveys.tasks.editor.replay import UNITS


def _units(text: str) -> int:
    return len(text.encode(UNITS)) // 2


def _kind_of(character: str) -> str:
    if character.isalpha():
        return "letter"
    if character.isdigit():
        return "digit"
    if character.isspace():
        return "space"
    return "symbol"


class Typist:
    """Its caret counts characters. Times are in beats of about one keystroke until `finish` scales them."""

    def __init__(self, start: str, chance: random.Random) -> None:
        self.text, self.caret, self.chance = start, len(start), chance
        self.keystrokes = 0
        self._clock = 0.0
        self._events: list[tuple[float, str, dict[str, object]]] = []
        self.record("open", text=start)
        self.wait(20)
        self.record("focus")

    def record(self, kind: str, /, **detail: object) -> None:
        self._events.append((self._clock, kind, detail))

    def wait(self, beats: float = 1) -> None:
        self._clock += beats * (0.3 + self.chance.expovariate(1 / 0.7))

    def press(self, kind: str) -> None:
        self.wait()
        self.keystrokes += 1
        self.record("key", kind=kind)

    def replace(self, start: int, end: int, text: str, how: str) -> None:
        before = self.text[:start]
        self.record("edit", at=_units(before), removed=self.text[start:end], text=text, how=how)
        self.text, self.caret = before + text + self.text[end:], start + len(text)

    def type(self, text: str) -> None:
        for character in text:
            self.press(_kind_of(character))
            self.replace(self.caret, self.caret, character, "insertText")
            if character.isspace():
                self.wait(2)

    def erase(self, characters: int = 1) -> None:
        for _ in range(min(characters, self.caret)):
            self.press("erase")
            self.replace(self.caret - 1, self.caret, "", "deleteContentBackward")

    def finish(self, seconds: float) -> list[Event]:
        """Submit, and return all the events, timed so that the last comes after `seconds`."""
        self.wait(10)
        self.record("submit")
        scale = seconds * 1000 / self._clock
        return [Event(round(time * scale), kind, detail) for time, kind, detail in self._events]
