"""sacreBLEU's TER, with the same results in less time.

Its search tries many shifts of the hypothesis, and for each fills an edit-distance table within a beam around
the diagonal. The plain edit distance is far quicker, and never larger. So it ranks the shifts here, and only
the best get a table, in bits. Each word is written as one character, so a text is a string.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import TER, lib_ter


class _Path(NamedTuple):
    distance: int
    # The steps from the hypothesis to the reference, in sacreBLEU's letters.
    trace: str


class _Shift(NamedTuple):
    start: int
    length: int
    target: int


def _beam(rows: int, columns: int) -> list[range]:
    """Return the columns that sacreBLEU fills in each row of its table, from row 0."""
    slope, width = columns / rows, lib_ter._BEAM_WIDTH
    if width < slope / 2:
        width = math.ceil(slope / 2 + width)
    middles = (math.floor(row * slope) for row in range(1, rows + 1))
    beam = [range(max(0, middle - width), min(columns + 1, middle + width)) for middle in middles]
    return [range(columns + 1), *beam]


class _Reference:
    def __init__(self, text: str, length: int) -> None:
        """`length` is that of the hypothesis, which no shift changes."""
        self.text, self.beam = text, _beam(length, len(text))
        # For each word of the hypothesis, the places where a match begins and ends within the beam.
        self.matchable = [
            (1 << min(above.stop, row.stop - 1)) - (1 << max(above.start, row.start - 1))
            for above, row in pairwise(self.beam)
        ]
        self.places: dict[str, list[int]] = defaultdict(list)
        self.bits: dict[str, int] = defaultdict(int)
        for place, word in enumerate(text):
            self.places[word].append(place)
            self.bits[word] |= 1 << place

    def _rows(self, words: str) -> list[tuple[int, int]]:
        """Return where each row of the table goes up, and down, by one (Myers 1999, Hyyrö 2001).

        With no match allowed outside the beam, leaving it gains nothing, so its cells are sacreBLEU's.
        """
        mask = (1 << len(self.text)) - 1
        rises, falls = mask, 0
        rows = [(rises, falls)]
        for word, matchable in zip(words, self.matchable, strict=True):
            matches = self.bits[word] & matchable
            level = (((matches & rises) + rises) ^ rises) | matches | falls
            up = (falls | ~(level | rises)) << 1 | 1
            rises, falls = ((level & rises) << 1 | ~(level | up)) & mask, up & level & mask
            rows.append((rises, falls))
        return rows

    def path(self, words: str) -> _Path:
        """Walk back through the table, within the beam, and break ties as sacreBLEU does."""
        rows = self._rows(words)

        def cell(row: int, column: int) -> int:
            (rises, falls), before = rows[row], (1 << column) - 1
            return row + (rises & before).bit_count() - (falls & before).bit_count()

        row, column, steps = len(words), len(self.text), []
        distance = left = cell(row, column)
        while row:
            above = self.beam[row - 1]
            if column - 1 in above and words[row - 1] == self.text[column - 1]:
                steps.append(lib_ter._OP_NOP)
                row, column = row - 1, column - 1
                continue
            left -= 1
            if column - 1 in above and cell(row - 1, column - 1) == left:
                steps.append(lib_ter._OP_SUB)
                row, column = row - 1, column - 1
            elif column in above and cell(row - 1, column) == left:
                steps.append(lib_ter._OP_DEL)
                row -= 1
            else:
                steps.append(lib_ter._OP_INS)
                column -= 1
        return _Path(distance, lib_ter._OP_INS * column + "".join(reversed(steps)))

    def shared_runs(self, words: str) -> Iterator[tuple[int, int, int]]:
        """Yield the start in the words, the start here and the length of each run that both have."""
        for start, word in enumerate(words):
            for place in self.places[word]:
                if abs(place - start) > lib_ter._MAX_SHIFT_DIST:
                    continue
                longest = min(lib_ter._MAX_SHIFT_SIZE, len(words) - start, len(self.text) - place)
                length = 0
                while length < longest and words[start + length] == self.text[place + length]:
                    length += 1
                    yield start, place, length


def _shifts(words: str, reference: _Reference, path: _Path) -> Iterator[_Shift]:
    """Yield the shifts that sacreBLEU tries: of a misplaced run, to where the reference lacks it."""
    aligned, unmatched, misplaced = lib_ter.trace_to_alignment(lib_ter._flip_trace(path.trace))
    aligned[-1] = -1
    for start, place, length in reference.shared_runs(words):
        if 1 not in misplaced[start : start + length] or 1 not in unmatched[place : place + length]:
            continue
        if start <= aligned[place] < start + length:
            continue
        previous = -1
        for before in range(place - 1, place + length):
            target = aligned[before] + 1
            if target != previous:
                yield _Shift(start, length, target)
            previous = target


def _shifted(words: str, start: int, length: int, target: int) -> str:
    """Move the run to before the word at `target`. As in sacreBLEU, a target within it moves it rightward."""
    rest = words[:start] + words[start + length :]
    place = target - length if target > start + length else target
    return rest[:place] + words[start : start + length] + rest[place:]


def _best_shift(
    words: str, shifts: list[_Shift], reference: _Reference, to_beat: int
) -> tuple[str, _Path] | None:
    """Return the shifted words and their path, or None if no shift shortens the distance."""
    hopeful = []
    for start, length, target in set(shifts):
        shifted = _shifted(words, start, length, target)
        least = Levenshtein.distance(shifted, reference.text)
        if least < to_beat:
            # Of equally good shifts, the longest wins, and then the earliest.
            hopeful.append((least, (-length, start, target), shifted))
    best = None
    best_rank: tuple[int, tuple[int, ...]] = (to_beat, ())
    for least, precedence, shifted in sorted(hopeful):
        if (least, precedence) > best_rank:
            break
        path = reference.path(shifted)
        if (path.distance, precedence) < best_rank:
            best, best_rank = (shifted, path), (path.distance, precedence)
    return best


def _as_strings(words: list[str], reference: list[str]) -> tuple[str, str]:
    letters = {word: chr(number) for number, word in enumerate(dict.fromkeys([*words, *reference]))}
    return "".join([letters[word] for word in words]), "".join([letters[word] for word in reference])


def levenshtein(words: list[str], reference: list[str]) -> int:
    """The fewest insertions, deletions and substitutions that turn the words into the reference."""
    return Levenshtein.distance(*_as_strings(words, reference))


def edits(words: list[str], reference: list[str]) -> int:
    """TER's number of edits, where moving a run of words counts as one."""
    if not words or not reference:
        return len(words) + len(reference)
    text, wanted = _as_strings(words, reference)
    goal = _Reference(wanted, len(text))
    path, moves, tries_left = goal.path(text), 0, lib_ter._MAX_SHIFT_CANDIDATES
    while True:
        shifts = list(islice(_shifts(text, goal, path), tries_left))
        tries_left -= len(shifts)
        # sacreBLEU drops the round in which it runs out of tries.
        best = _best_shift(text, shifts, goal, path.distance) if tries_left else None
        if best is None:
            return moves + path.distance
        (text, path), moves = best, moves + 1


class QuickTER(TER):
    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, list[list[str]]]
    ) -> list[float]:
        references = ref_kwargs["ref_words"]
        fewest = min(edits(hypothesis.split(), reference) for reference in references)
        return [fewest, sum(map(len, references)) / len(references)]
