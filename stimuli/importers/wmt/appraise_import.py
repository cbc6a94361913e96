"""Giving each of Appraise's ratings to the translation that it is for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from analysis.errors import ChoiceNeeded, InputError
from analysis.tables import Table, is_missing
from stimuli.importers.pending import PendingImport
from stimuli.importers.settings import NUMBERING
from stimuli.importers.systems import KnownSystems, no_output_note, rows_by_name
from stimuli.importers.tables.ratings import Repeats, add_ratings, standardise
from stimuli.importers.testsets import (
    NO_PAIR,
    Entry,
    Pair,
    TestSet,
    entries_of,
    is_canary,
    pair_name,
    pairs_agree,
    say_which_pair,
)
from stimuli.importers.wmt.appraise import Export, Rating
from workspace.progress import progress_bar


class Finder:
    """Finds the passage that a rating of one language pair is for."""

    def __init__(self, pending: PendingImport, entries: list[Entry], pair: Pair) -> None:
        self.test_set = TestSet(entries, pair)
        self.lines = self.test_set.lines()
        self.has_canary = 1 in self.lines and is_canary(pending.find(self.lines[1]))

    def lacks_document(self, rating: Rating) -> bool:
        documents = self.test_set.documents
        return bool(rating.document and documents) and rating.document not in documents

    def key(self, rating: Rating, numbering: str) -> str:
        """Return nothing if there is no such passage, or it is in another document than the rating says."""
        if numbering.startswith("document"):
            position = rating.offset + rating.number + (numbering == "document-0")
            return next(iter(self.test_set.by_place.get((rating.document, position), ())), "")
        key = self.lines.get(rating.number + {"after-canary": 2, "0": 1, "1": 0}[numbering], "")
        stored = self.test_set.entries[key].document if key else ""
        return "" if stored and rating.document and stored != rating.document else key


class AppraiseImport:
    """Imports all the exports together, since a rater's latest score counts in whichever file it is."""

    def __init__(self, pending: PendingImport, tables: Sequence[Table], given: Pair) -> None:
        self.pending, self.given = pending, given
        self.entries = entries_of(pending)
        self.finders: dict[Pair, Finder] = {}
        self.exports = [Export(pending, table) for table in tables]
        # By passage, and then by scale, system and rater.
        self.latest: dict[str, dict[tuple[str, str, str], tuple[Export, Rating]]] = defaultdict(dict)
        self.raters: dict[str, set[str]] = defaultdict(set)
        self.unmatched: dict[str, Repeats] = defaultdict(lambda: defaultdict(list))
        self.without_output: dict[str, Counter[str]] = defaultdict(Counter)
        self.known = KnownSystems(pending.systems)
        self.stored = 0

    def run(self) -> None:
        if not self.entries:
            raise InputError(
                f"{self.exports[0].name} has scores but no texts. Import it with the sources and the "
                "systems' output, or into the collection that has them."
            )
        for export in self.exports:
            self._gather(export)
        self.pending.check()
        for key in progress_bar("passages", self.latest, len(self.latest)):
            self._store(key)
        notes = []
        for export in self.exports:
            if export.spans:
                export.spans.finish(self.pending)
            if export.left_out:
                notes.append(f"{export.name}: left out {rows_by_name(export.left_out)}.")
            if self.without_output[export.name]:
                notes.append(no_output_note(export.name, self.without_output[export.name]))
        self.pending.check()
        if not self.stored:
            raise InputError.listing("No score is for a translation in the collection.", notes)
        self.pending.notes += notes
        for scale, raters in self.raters.items():
            standardise(self.pending, scale, raters, self.unmatched[scale])

    def _gather(self, export: Export) -> None:
        ratings = list(self._in_collection(export))
        if not ratings:
            return
        numbering = self._numbering(export, ratings)
        for rating, finder in ratings:
            key = finder.key(rating, numbering)
            if not key:
                where = f" in “{rating.document}”" if rating.document and finder.test_set.documents else ""
                cause = f"there is no segment {rating.number}{where}, counting {NUMBERING.options[numbering]}"
                self.pending.refuse((export.name, rating.line), cause)
                continue
            voice = export.scale, rating.system, rating.rater
            earlier = self.latest[key].get(voice)
            if earlier:
                export.left_out["scores that the rater changed later"] += 1
            if not earlier or rating.ended >= earlier[1].ended:
                self.latest[key][voice] = export, rating

    def _in_collection(self, export: Export) -> Iterator[tuple[Rating, Finder]]:
        """Yield the ratings of the collection's language pairs and documents. An export often has more."""
        pairs = {rating.pair for rating in export.ratings}
        if len(pairs) > 1 and self.given == NO_PAIR and not any(entry.pair[1] for entry in self.entries):
            raise ChoiceNeeded(
                f"{export.name} has several language pairs, and the collection's is not known. "
                + say_which_pair()
            )
        for rating in export.ratings:
            pair = rating.pair
            if pair not in self.finders:
                self.finders[pair] = Finder(self.pending, self.entries, pair)
            finder = self.finders[pair]
            if not (pairs_agree(pair, self.given) and finder.test_set.entries):
                export.left_out[f"the pair {pair_name(pair)}"] += 1
            elif finder.lacks_document(rating):
                export.left_out["documents that the collection lacks"] += 1
            else:
                yield rating, finder

    def _numbering(self, export: Export, ratings: list[tuple[Rating, Finder]]) -> str:
        """Each year's campaign counts in its own way. The right one puts every rating in its document."""
        self._refuse_without_documents(export, ratings)
        keys = {
            numbering: [finder.key(rating, numbering) for rating, finder in ratings]
            for numbering in _likeliest_first(export, ratings)
        }
        guessed = min(keys, key=lambda numbering: keys[numbering].count(""))
        rivals = [each for each in keys.values() if all(each) and each != keys[guessed]]
        guess = export.table.settle(NUMBERING, guessed, doubtful=bool(rivals) or not all(keys[guessed]))
        rating, finder = ratings[0]
        if key := finder.key(rating, guess.value):
            source = self.pending.find(key)["source"]
            guess.evidence = f"Segment {rating.number} is passage {key} (“{source[:60]}”)."
        return guess.value

    def _refuse_without_documents(self, export: Export, ratings: list[tuple[Rating, Finder]]) -> None:
        documents: dict[tuple[Pair, int], str] = {}
        for rating, finder in ratings:
            first = documents.setdefault((rating.pair, rating.number), rating.document)
            if (first != rating.document or rating.offset) and not finder.test_set.documents:
                raise InputError(
                    f"{export.name}, line {rating.line}: segments are numbered within each document, and the "
                    "collection has no documents. Import the test set's XML or its file of documents too."
                )

    def _store(self, key: str) -> None:
        passage = self.pending.find(key)
        for export, rating in self.latest[key].values():
            place = export.name, rating.line
            try:
                systems = [name for name in self._systems(rating.system) if name in passage.translations]
                if not systems:
                    self.without_output[export.name][rating.system] += 1
                    self.unmatched[export.scale][rating.rater].append(rating.score)
                for system in systems:
                    self.stored += 1
                    translation = self.pending.translation(passage, system, place)
                    if export.scale != "none":
                        scores = add_ratings(translation, export.scale, {rating.rater: rating.score})
                        translation.given[export.scale] = fmean(scores.values())
                        self.raters[export.scale].add(rating.rater)
                    if export.spans and not is_missing(rating.spans):
                        export.spans.add(passage, translation, rating.spans, rating.rater, place)
            except ValueError as error:
                self.pending.refuse(place, str(error))
        self.pending.put(passage)

    def _systems(self, written: str) -> list[str]:
        """Systems with the same output are rated once, as A+B."""
        names = [written] if self.known.named(written) else written.split("+")
        return list(map(self.known.named, names))


def _likeliest_first(export: Export, ratings: list[tuple[Rating, Finder]]) -> list[str]:
    if export.spans:  # ESA, since 2024
        numberings = ["0", "after-canary", "1", "document-1", "document-0"]
    elif any(rating.offset for rating, _ in ratings):
        numberings = ["document-0", "document-1"]
    elif any(finder.has_canary for _, finder in ratings):
        numberings = ["document-1", "document-0", "0", "1"]
    else:
        numberings = ["document-1", "document-0", "1", "0"]
    # Only documents can tell that a first line was skipped.
    can_tell = all(finder.has_canary and finder.test_set.documents for _, finder in ratings)
    return [each for each in numberings if can_tell or each != "after-canary"]
