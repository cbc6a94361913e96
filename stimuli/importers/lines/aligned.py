"""Sentences with their translations and word alignments, on lines that start sl:, tl: and al:."""

import re

from analysis.tables.text import Text
from stimuli.importers.pending import FileLine, PendingImport, PendingRow, trimmed

LINE = re.compile(r"(?im)^[^\w\n]*(sl|tl|al)[^\S\n]*:(.*)")
PLACES = r"\s*(\d{1,6}(?:\s+\d{1,6})*)\s*"
LINK = re.compile(rf"\({PLACES},{PLACES}\)")


def is_aligned_text(start: str) -> bool:
    return {"sl", "tl"} <= {match[1].lower() for match in LINE.finditer(start.replace("\r", "\n"))}


def import_aligned(pending: PendingImport, lines: Text, system: str, languages: tuple[str, str]) -> None:
    """The Nth source is passage N. Its translations are the system's first, second and so on."""
    passage: PendingRow | None = None
    translation: PendingRow | None = None
    passages = rank = 0
    file = lines.file
    for number, line in enumerate(lines.lines(), 1):
        place, match = (file.name, number), LINE.match(line)
        if not match:
            # A title may stand above the first sentence, and rules or comments between two.
            if passage and re.search(r"\w", line) and not line.lstrip().startswith("#"):
                pending.refuse(place, "the line starts with none of sl:, tl: and al:")
            continue
        tag, text = match[1].lower(), trimmed(match[2])
        if tag != "al" and not text:
            pending.refuse(place, f"nothing follows {tag}:")
        if tag == "sl":
            if passage is None or text.split() != passage["source"].split():
                _finish(pending, passage, rank)
                passages, rank = passages + 1, 0
                pair = dict(zip(("source_language", "target_language"), languages, strict=True))
                passage = pending.find(str(passages))
                pending.describe(passage, str(passages), place, source=text, **pair)
            translation = None
        elif passage is None or (tag == "al" and translation is None):
            needed = "sl:" if tag == "tl" else "a tl: of its own"
            pending.refuse(place, f"{tag}: must come after {needed}")
        elif tag == "tl":
            rank += 1
            translation = pending.translation(passage, f"{system or 'mt'}-{rank}", place, text=text)
        elif translation:
            _align(pending, place, passage, translation, text)
            translation = None
    if passage is None:
        pending.refuse((file.name, 1), "no line starts with sl:")
    _finish(pending, passage, rank)
    pending.check()


def _finish(pending: PendingImport, passage: PendingRow | None, translations: int) -> None:
    if passage is None:
        return
    if passage.place and not translations:
        pending.refuse(passage.place, "this sl: has no tl:")
    pending.put(passage)


def _align(
    pending: PendingImport, place: FileLine, passage: PendingRow, translation: PendingRow, written: str
) -> None:
    if re.search(r"[^\s(),]", LINK.sub("", written)):
        return pending.refuse(
            place, "write the alignment as ((1,1),(2,3)): the source word, then the translated one"
        )
    source, words = _word_spans(passage["source"]), _word_spans(translation["text"])
    links = {
        (int(one), int(other))
        for ones, others in LINK.findall(written)
        for one in ones.split()
        for other in others.split()
    }
    for one, other in sorted(links):
        if not (1 <= one <= len(source) and 1 <= other <= len(words)):
            counts = f"one of {len(source)} source words to one of {len(words)} words"
            return pending.refuse(place, f"({one},{other}) does not link {counts}, counting from 1")
    if links:
        alignments = [[one - 1, other - 1] for one, other in sorted(links)]
        pending.give(translation, place, source_words=source, words=words, alignments=alignments)
    return None


def _word_spans(text: str) -> list[list[int]]:
    return [list(word.span()) for word in re.finditer(r"\S+", text)]
