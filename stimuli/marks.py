"""Error spans as marks in a text: in pieces to draw, and in brackets to read and type."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from stimuli.models import ErrorSpan, Translation

Span = tuple[int, int]
# A text and whether it is marked. A marked piece without text is a gap.
Piece = tuple[str, bool]

SOURCE_ISSUE = re.compile(r"(?i)source(?:[ _-](?:issue|error)s?)?(?:/|\Z)")


def is_source_issue(category: str) -> bool:
    return bool(SOURCE_ISSUE.match(category))


def is_error(category: str) -> bool:
    """Whether an MQM category counts against a translation. Raters also mark two things that do not."""
    return not is_source_issue(category) and "reinterpretation" not in category.casefold()


def error_spans(translation: Translation, role: str, only: Mapping[str, str] = {}) -> list[Span]:
    """The error spans of the source or the translation, in order, with those that overlap or touch merged.

    `only` picks spans by fields such as severity. What is no error is left out, unless picked by category.
    """
    text, errors = translation.passage.source, translation.source_errors
    if role == "translation":
        text, errors = translation.text, translation.errors
        if not errors and len(translation.word_tags) == 2 * len(translation.words) + 1:
            errors = tagged_errors(translation.word_tags, translation.words)
    wanted = (
        (error["start"], error["end"])
        for error in errors
        if all(error.get(name, "").casefold() == value.casefold() for name, value in only.items())
        and ("category" in only or is_error(error.get("category", "")))
    )
    merged: list[Span] = []
    for start, end in sorted(set(wanted)):
        if merged and _joins(text, merged[-1], (start, end)):
            earlier_start, earlier_end = merged[-1]
            merged[-1] = (earlier_start, max(end, earlier_end))
        else:
            merged.append((start, end))
    return merged


def _joins(text: str, earlier: Span, later: Span) -> bool:
    """Whether two spans make one mark. A gap stays apart from the words next to it."""
    earlier_start, earlier_end = earlier
    later_start, later_end = later
    if later_start < earlier_end:
        return True
    neither_is_a_gap = earlier_start < earlier_end and later_start < later_end
    return neither_is_a_gap and text[earlier_end:later_start] in ("", " ")


def pieces(text: str, spans: list[Span], lines: list[Span]) -> list[list[Piece]]:
    """Cut each line into marked and unmarked pieces. A gap between two lines belongs to the first."""
    starts = [start for start, _ in lines]
    found = []
    for number, (first, last) in enumerate(lines):
        line, at = list[Piece](), first
        for start, end in spans:
            low, high = (min(max(edge, first), last) for edge in (start, end))
            is_gap_here = start == end and max(bisect_right(starts, start) - 1, 0) == number
            if low < high or is_gap_here:
                line += [(text[at:low], False), (text[low:high], True)]
                at = high
        line.append((text[at:last], False))
        found.append([(words.replace("\r\n", "\n"), marked) for words, marked in line if words or marked])
    return found


def bracketed(line: Iterable[Piece]) -> str:
    return "".join(f"[{words}]" if marked else words for words, marked in line)


def in_brackets(text: str, spans: list[Span]) -> str:
    return bracketed(pieces(text, spans, [(0, len(text))])[0])


def read_brackets(typed: str, text: str) -> list[Span]:
    """The spans that were put in brackets. Brackets of the text's own stay text."""
    spans, opened, at = [], None, 0
    for letter in typed:
        if letter == "\n" and text.startswith("\r\n", at):
            at += 1
        if text.startswith(letter, at):
            at += 1
        elif letter == "[" and opened is None:
            opened = at
        elif letter == "]" and opened is not None:
            spans.append((opened, at))
            opened = None
        else:
            raise ValueError(f"“{letter}” after “{text[max(0, at - 20) : at]}” is not in the text.")
    if opened is not None:
        raise ValueError("A bracket is never closed.")
    if text[at:].strip():
        raise ValueError(f"The text goes on with “{text[at : at + 20]}”.")
    return spans


def tagged_errors(tags: list[str], words: Sequence[Sequence[int]]) -> list[ErrorSpan]:
    """A span for each BAD tag. The tags run gap, word, gap, and `words` has each word's start and end."""
    spans = []
    for index, tag in enumerate(tags):
        if tag != "BAD":
            continue
        word, is_word = divmod(index, 2)
        if is_word:
            start, end = words[word]
        else:
            start = end = words[word - 1][1] if word else 0
        spans.append(ErrorSpan(start=start, end=end))
    return spans
