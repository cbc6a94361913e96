"""Aligning the translations of a collection, and comparing with the alignments that they have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from analysis.batching import batches
from stimuli.aligning.words import word_spans
from stimuli.models import Collection, Translation
from stimuli.neural.segments import paired_sentences
from workspace.bulk import read_rows, update_rows

if TYPE_CHECKING:
    from stimuli.aligning.aligner import Aligner

AT_ONCE = 200
MADE_BY = "alignments"  # the key in score_settings
Pairs = list[tuple[int, int]]


class WordedText(NamedTuple):
    text: str
    spans: Pairs

    @classmethod
    def of(cls, text: str, spans: Pairs | None = None) -> "WordedText":
        """Words that are already known stay, since tags may count on them."""
        return cls(text, spans or word_spans(text))

    def words(self, part: slice) -> dict[int, str]:
        """The words within that part of the text, by their place among all its words."""
        return {i: self.text[a:b] for i, (a, b) in enumerate(self.spans) if part.start <= a < b <= part.stop}


class Proposal(NamedTuple):
    source: WordedText
    target: WordedText
    links: Pairs


def propose(aligner: "Aligner", pairs: Sequence[tuple[WordedText, WordedText]]) -> list[Pairs | None]:
    """For each source and translation, the links between their words. None where a segment is too long."""
    segments = [
        (index, source.words(first), target.words(second))
        for index, (source, target) in enumerate(pairs)
        for first, second in paired_sentences(source.text, target.text)
    ]
    found = aligner.align([(list(source.values()), list(target.values())) for _, source, target in segments])
    links: list[Pairs] = [[] for _ in pairs]
    too_long = {index for (index, *_), each in zip(segments, found, strict=True) if each is None}
    for (index, source, target), each in zip(segments, found, strict=True):
        source_places, places = list(source), list(target)
        links[index] += [(source_places[i], places[j]) for i, j in each or ()]
    return [None if index in too_long else each for index, each in enumerate(links)]


def alignable(collection: Collection, *, aligned: bool) -> QuerySet[Translation]:
    found = (
        Translation.objects.filter(passage__collection=collection)
        .exclude(passage__source="")
        .exclude(text="")
    )
    return found.exclude(alignments=[]) if aligned else found.filter(alignments=[])


def _proposals(aligner: "Aligner", ids: list[int]) -> dict[int, Proposal]:
    fields = ["id", "passage__source", "source_words", "text", "words"]
    rows = read_rows(Translation.objects.filter(pk__in=ids), fields)
    pairs = {
        pk: (WordedText.of(source, known), WordedText.of(text, words))
        for pk, source, known, text, words in rows
    }
    found = zip(pairs.items(), propose(aligner, list(pairs.values())), strict=True)
    return {pk: Proposal(*pair, links) for (pk, pair), links in found if links is not None}


def store_alignments(aligner: "Aligner", ids: list[int]) -> Iterator[tuple[int, int]]:
    """Yields, batch by batch, how many translations were tried and how many were aligned."""
    for batch in batches(ids, AT_ONCE):
        proposed = _proposals(aligner, batch)
        with transaction.atomic():
            # Someone may have aligned or edited a translation in the meantime.
            waiting = Translation.objects.filter(pk__in=proposed, alignments=[])
            rows = []
            for pk, text, settings in read_rows(waiting, ["id", "text", "score_settings"]):
                source, target, links = proposed[pk]
                if text == target.text:
                    rows.append(
                        (source.spans, target.spans, links, settings | {MADE_BY: aligner.identity}, pk)
                    )
            update_rows(Translation, ["source_words", "words", "alignments", "score_settings"], rows)
        yield len(batch), len(rows)


@dataclass
class LinkAgreement:
    """How many proposed links are among the stored ones, counted over all translations."""

    translations: int = 0
    proposed: int = 0
    stored: int = 0
    shared: int = 0

    def measure(self, aligner: "Aligner", ids: list[int]) -> Iterator[int]:
        """Adds these translations' links, and yields the size of each batch as it is done."""
        for batch in batches(ids, AT_ONCE):
            proposed = _proposals(aligner, batch)
            for pk, stored in read_rows(Translation.objects.filter(pk__in=proposed), ["id", "alignments"]):
                self.add(set(proposed[pk].links), set(map(tuple, stored)))
            yield len(batch)

    def add(self, proposed: set[tuple[int, int]], stored: set[tuple[int, int]]) -> None:
        self.translations += 1
        self.proposed += len(proposed)
        self.stored += len(stored)
        self.shared += len(proposed & stored)

    def __str__(self) -> str:
        precision, recall = self.shared / max(1, self.proposed), self.shared / max(1, self.stored)
        f1 = 2 * self.shared / max(1, self.proposed + self.stored)
        return f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}"
