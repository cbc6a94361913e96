"""Scoring a whole collection, on every core."""

import multiprocessing
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from django.db import transaction

from analysis.batching import batches
from analysis.errors import InputError
from analysis.languages import unspaced_script
from analysis.wording import counted
from stimuli.models import IS_CANARY, Collection, Passage, SystemScores, Translation
from stimuli.scoring.metrics import (
    METRICS,
    Counts,
    MetricSettings,
    count_passages,
    scorers,
    scores_from,
    signatures,
)
from stimuli.segments import sentences
from stimuli.segments.composing import follow_parts, locked_root
from workspace.bulk import read_rows, short_transaction, update_rows
from workspace.jobs.current import begin_saving, check_still_wanted, mark_applied
from workspace.processes import end_with_parent
from workspace.progress import progress_bar

PASSAGES_AT_ONCE = 25
TRANSLATIONS_WORTH_A_PROCESS = 200
MOST_PROCESSES = 8
# TER is meant for sentences, and its time grows much faster than their length.
MOST_WORDS = 1000
MOST_PASSAGES = 2 / 3
Scores = dict[str, float]


class _Output(NamedTuple):
    """One system's translation of a passage, with its fields named as a query names them."""

    id: int
    system: str
    text: str
    passage: int
    passage__key: str


class _Result(NamedTuple):
    scores: Scores
    settings: dict[str, str]


@dataclass
class _Passage:
    languages: str
    references: list[str]
    settings: MetricSettings
    translations: list[_Output] = field(default_factory=list)
    # Set on one line of a longer passage, which is scored but counts toward no system.
    is_line: bool = False


@dataclass
class _System:
    settings: MetricSettings
    counts: list[list[Counts]] = field(default_factory=list)
    references: set[int] = field(default_factory=set)


class Scoring:
    """Creating one checks the input. Nothing is saved until all is scored."""

    def __init__(self, collection: Collection, tokenize: str = "", against: Sequence[str] = ()) -> None:
        """The output of the systems in `against` takes the place of the passages' references."""
        self.collection, self.total, self.unreferenced = collection, 0, 0
        self.against = f"|refs:{','.join(against)}" if against else ""
        stored = Translation.objects.filter(passage__collection=collection)
        outputs = [_Output._make(row) for row in read_rows(stored, _Output._fields)]
        self.size = len(outputs)
        if unknown := set(against) - {output.system for output in outputs}:
            raise InputError(f"“{collection}” has no system “{min(unknown)}”.")
        stand_ins = defaultdict(list)
        for output in outputs:
            if output.system in against and output.text.strip():
                stand_ins[output.passage].append(output.text)
        passages = _passages(collection, tokenize, stand_ins if against else None)
        self.canaries = set(collection.passages.filter(IS_CANARY).values_list("pk", flat=True))
        for output in outputs:
            if output.system not in against and output.passage not in self.canaries:
                self._add(passages[output.passage], output)
        self.passages = [passage for passage in passages.values() if passage.translations]
        if not self.passages:
            raise InputError(f"“{collection}” has no translation with a reference to score it against.")
        self.passages += [line for passage in self.passages for line in _lines(passage)]
        for settings in {passage.settings for passage in self.passages}:
            scorers(settings, segment=True)  # raises if the tokeniser is not installed

    def _add(self, passage: _Passage, translation: _Output) -> None:
        if not passage.references:
            self.unreferenced += 1
            return
        for text in (translation.text, *passage.references):
            length = len(text) if passage.settings.by_character else len(text.split())
            if length > MOST_WORDS:
                key = translation.passage__key
                raise InputError(f"Passage “{key}” is over the limit of {MOST_WORDS:,} words for scoring.")
        passage.translations.append(translation)
        self.total += 1

    def _signed(self, settings: MetricSettings, references: int, *, segment: bool) -> dict[str, str]:
        """Return each metric's signature, naming any systems that stood in for the references."""
        found = signatures(settings, references, segment=segment)
        return {name: how + self.against for name, how in found.items()} if self.against else found

    def run(self) -> str:
        """Score and save, and return the outcome for the user."""
        with progress_bar("translations", total=self.total, logged_as="Scoring") as bar:
            self._score(bar.update)
        skipped = f" Left out, with no reference: {self.unreferenced:,}." if self.unreferenced else ""
        canary = " The canary line is left out." if self.canaries else ""
        return f"Scored {counted(self.total, 'translation')}.{skipped}{canary}"

    def _score(self, advance: Callable[[int], None]) -> None:
        systems: dict[tuple[str, str, MetricSettings], _System] = {}
        results = {}
        lines: dict[int, list[Scores]] = defaultdict(list)
        for passage, found in zip(self.passages, chain.from_iterable(self._counts()), strict=True):
            settings = self._signed(passage.settings, len(passage.references), segment=True)
            for output, counts in zip(passage.translations, found, strict=True):
                scores = scores_from(passage.settings, counts, segment=True)
                if passage.is_line:
                    lines[output.id].append(scores)
                    continue
                results[output.id] = _Result(scores, settings)
                scored_alike = passage.languages, output.system, passage.settings
                system = systems.setdefault(scored_alike, _System(passage.settings))
                system.counts.append(counts)
                system.references.add(len(passage.references))
            advance(0 if passage.is_line else len(found))
        begin_saving()
        self._store(results, lines)
        self.collection.system_scores = [
            self._system(languages, name, system) for (languages, name, _), system in sorted(systems.items())
        ]
        with transaction.atomic():
            self.collection.save(update_fields=["system_scores"])
            mark_applied()

    def _counts(self) -> Iterator[list[list[list[Counts]]]]:
        """Batch by batch: for each passage, for each of its translations, each metric's counts."""
        jobs = []
        for passage in self.passages:
            texts = [output.text for output in passage.translations]
            jobs.append((passage.settings, passage.references, texts))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        processes = min(cores, MOST_PROCESSES, self.total // TRANSLATIONS_WORTH_A_PROCESS)
        if processes < 2 or multiprocessing.current_process().daemon:
            yield from map(count_passages, batches(jobs, PASSAGES_AT_ONCE))
            return
        # Forking would copy this process's threads and database connections.
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), end_with_parent)
        try:
            yield from pool.map(count_passages, batches(jobs, PASSAGES_AT_ONCE))
        finally:
            pool.shutdown(cancel_futures=True)

    def _store(self, results: dict[int, _Result], lines: Mapping[int, list[Scores]]) -> None:
        """Saves each score with its settings and its longer texts, in short transactions. Others are kept."""
        fields = ["scores", "score_settings", "segment_scores"]
        for ids in batches(results):
            passages = list(Passage.objects.filter(translations__in=ids).distinct().only("pk"))
            with short_transaction():
                locked_root(self.collection)
                stored = read_rows(Translation.objects.filter(pk__in=ids), [*fields, "id"])
                rows = []
                for old_scores, old_settings, by_line, pk in stored:
                    scores, settings = results[pk]
                    by_line = _with_lines(by_line, lines.get(pk, []))
                    rows.append((old_scores | scores, old_settings | settings, by_line, pk))
                update_rows(Translation, fields, rows)
                follow_parts(self.collection, only=passages)
                check_still_wanted()

    def _system(self, languages: str, name: str, system: _System) -> SystemScores:
        """Return the system's own scores, from the sums of its segments' counts."""
        totals = []
        for segments in zip(*system.counts, strict=True):  # one metric at a time
            totals.append([sum(column) for column in zip(*segments, strict=True)])
        # sacreBLEU writes -1 where the number of references varies.
        references = min(system.references) if len(system.references) == 1 else -1
        return {
            "system": name,
            "languages": languages,
            "collection_size": self.size,
            "segments": len(system.counts),
            "scores": scores_from(system.settings, totals, segment=False),
            "settings": self._signed(system.settings, references, segment=False),
        }


def _passages(
    collection: Collection, tokenize: str, stand_ins: Mapping[int, list[str]] | None
) -> dict[int, _Passage]:
    """Return the collection's passages by ID, with no translations yet. `stand_ins` replace references."""
    by_pair: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(dict)
    fields = ["id", "source_language", "target_language", "reference", "extra_references"]
    for pk, source, target, reference, others in read_rows(collection.passages.all(), fields):
        texts = [reference, *others] if stand_ins is None else stand_ins.get(pk, [])
        by_pair[source, target][pk] = [text for text in texts if text.strip()]
    passages = {}
    for (source, target), references in by_pair.items():
        for pk, script in _scripts(target, references).items():
            settings = MetricSettings.for_script(script, tokenize)
            passages[pk] = _Passage(f"{source}-{target}".strip("-"), references[pk], settings)
    return passages


def _scripts(language: str, references: Mapping[int, list[str]]) -> dict[int, str]:
    """Return each passage's script, if it has no spaces. One that most passages have counts for all.

    So an untagged Japanese test set is scored as one, though a line of it has only Han or Latin letters.
    """
    scripts = {pk: unspaced_script(language, " ".join(texts)) for pk, texts in references.items()}
    votes = Counter(script for pk, script in scripts.items() if references[pk])
    for script, count in votes.items():
        if script and count > MOST_PASSAGES * votes.total():
            return dict.fromkeys(scripts, script)
    return scripts


def _lines(passage: _Passage) -> Iterator[_Passage]:
    """Each line as a passage, with the translations that have as many lines as the references."""
    references = [sentences(reference) for reference in passage.references]
    count = len(references[0])
    if count < 2 or any(len(lines) != count for lines in references):
        return
    split = [(output, sentences(output.text)) for output in passage.translations]
    for number in range(count):
        outputs = [output._replace(text=lines[number]) for output, lines in split if len(lines) == count]
        line_references = [lines[number] for lines in references]
        yield _Passage(passage.languages, line_references, passage.settings, outputs, is_line=True)


def _with_lines(stored: dict[str, list[float]], lines: list[Scores]) -> dict[str, list[float]]:
    """The stored scores for each line, with those of METRICS replaced by the new ones."""
    others = {name: scores for name, scores in stored.items() if name not in METRICS}
    return others | {name: [line[name] for line in lines] for name in METRICS if lines}
