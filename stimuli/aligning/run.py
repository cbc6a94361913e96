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
        """Return the text with its words, found anew unless `spans` has them: tags may count on those."""
        return cls(text, spans or word_spans(text))

    def words(self, part: slice) -> dict[int, str]:
        """Return the words within that part of the text, by their place among all its words."""
        words = {}
        for place, (start, end) in enumerate(self.spans):
            if part.start <= start < end <= part.stop:
                words[place] = self.text[start:end]
        return words


class _Segment(NamedTuple):
    """One sentence of a source and of its translation, with each word by its place in the whole text."""

    pair: int
    source: dict[int, str]
    target: dict[int, str]


class Proposal(NamedTuple):
    source: WordedText
    target: WordedText
    links: Pairs


def propose(aligner: "Aligner", pairs: Sequence[tuple[WordedText, WordedText]]) -> list[Pairs | None]:
    """For each source and translation, the links between their words. None where a segment is too long."""
    segments = []
    for index, (source, target) in enumerate(pairs):
        for in_source, in_target in paired_sentences(source.text, target.text):
            segments.append(_Segment(index, source.words(in_source), target.words(in_target)))
    found = aligner.align([(list(each.source.values()), list(each.target.values())) for each in segments])
    links: list[Pairs] = [[] for _ in pairs]
    too_long = set()
    for segment, segment_links in zip(segments, found, strict=True):
        if segment_links is None:
            too_long.add(segment.pair)
            continue
        source_places, target_places = list(segment.source), list(segment.target)
        links[segment.pair] += [(source_places[i], target_places[j]) for i, j in segment_links]
    return [None if index in too_long else each for index, each in enumerate(links)]


def alignable(collection: Collection, *, aligned: bool) -> QuerySet[Translation]:
    """Return the translations with a source and a text that have alignments, or that have none."""
    found = (
        Translation.objects.filter(passage__collection=collection)
        .exclude(passage__source="")
        .exclude(text="")
    )
    return found.exclude(alignments=[]) if aligned else found.filter(alignments=[])


def _proposals(aligner: "Aligner", ids: list[int]) -> dict[int, Proposal]:
    """Return a proposal for each of these translations that is not too long, by its ID."""
    fields = ["id", "passage__source", "source_words", "text", "words"]
    pairs = {}
    for pk, source, source_words, text, words in read_rows(Translation.objects.filter(pk__in=ids), fields):
        pairs[pk] = WordedText.of(source, source_words), WordedText.of(text, words)
    proposals = {}
    for pk, links in zip(pairs, propose(aligner, list(pairs.values())), strict=True):
        if links is not None:
            proposals[pk] = Proposal(*pairs[pk], links)
    return proposals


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
