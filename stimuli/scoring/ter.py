"""sacreBLEU's TER, with the same results in less time.

Its search tries many shifts of the hypothesis and fills an edit-distance table for each, though it reads
only the distance. Here that distance comes from a bit-parallel count (Myers 1999, Hyyrö 2001).
"""

from collections import defaultdict

from sacrebleu.metrics import TER, lib_ter


class _Distance:
    """Stands in for sacreBLEU's table, and asks it whenever the answer could differ or needs a trace."""

    def __init__(self, reference: list[str], words: list[str]) -> None:
        self.words, self.size = words, len(reference)
        self.table = lib_ter.BeamEditDistance(reference)
        self.places: dict[str, int] = defaultdict(int)
        for place, word in enumerate(reference):
            self.places[word] |= 1 << place

    def __call__(self, words: list[str]) -> tuple[int, str]:
        if words is not self.words:
            distance = self._levenshtein(words)
            # The table is filled only near its diagonal. A best path strays by at most half this sum.
            if distance + abs(len(words) - self.size) < 2 * (lib_ter._BEAM_WIDTH - 2):
                return distance, ""
        return self.table(words)

    def _levenshtein(self, words: list[str]) -> int:
        mask = (1 << self.size) - 1
        rises, falls = mask, 0  # where the table's current column goes up, and down, by one
        for word in words:
            matches = self.places[word]
            level = (((matches & rises) + rises) ^ rises) | matches | falls
            up = (falls | ~(level | rises)) << 1 | 1
            rises, falls = ((level & rises) << 1 | ~(level | up)) & mask, up & level & mask
        return len(words) + rises.bit_count() - falls.bit_count()


def levenshtein(words: list[str], reference: list[str]) -> int:
    """The fewest insertions, deletions and substitutions that turn the words into the reference."""
    return _Distance(reference, words)._levenshtein(words)


def edits(words: list[str], reference: list[str]) -> int:
    """TER's number of edits, where moving a run of words counts as one."""
    if not reference:
        return len(words)
    distance, shifts, tried = _Distance(reference, words), 0, 0
    while True:
        gain, shifted, tried = lib_ter._shift(distance.words, reference, distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            return shifts + distance.table(distance.words)[0]
        distance.words, shifts = shifted, shifts + 1


class QuickTER(TER):
    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, list[list[str]]]
    ) -> list[float]:
        references = ref_kwargs["ref_words"]
        fewest = min(edits(hypothesis.split(), reference) for reference in references)
        return [fewest, sum(map(len, references)) / len(references)]
