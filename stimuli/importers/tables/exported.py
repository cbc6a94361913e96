"""Importing a table that `export_stimuli` wrote. Nothing is guessed or worked out again."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import msgspec

from analysis.errors import InputError
from analysis.languages import normal_tag
from analysis.tables import Table, fold, parse_number
from stimuli.importers import exportformat
from stimuli.importers.exportformat import COLUMNS, DETAILS, SPREAD, Attributes, CollectionDetails, Details
from stimuli.importers.pending import FileLine, PendingImport, PendingRow, tidy
from stimuli.importers.tables.fields import FIELDS
from stimuli.importers.ties import ties_note
from stimuli.models import HUMAN_SCORES, ErrorSpan, Pairs

Shape = TypeVar("Shape")
VERDICTS = {"": None, "1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
OWN_WORDS = re.compile(r"^(passage[ _-])?attribute[ _-]|^(reference|suggestions)[ _-]|[ _-]settings$", re.I)
LAST_POSITION = 2**31 - 1


def is_export(table: Table) -> bool:
    """Whether it has an export's columns or details. One by 0.1.0 has no details."""
    table = _as_written(table)
    others = set(table.columns).difference(COLUMNS)
    if len(table.columns) - len(others) < len(COLUMNS):
        first_rows = islice(table.records(), 1) if DETAILS in others else ()
        return any('"checksum":' in cells[DETAILS] for _, cells in first_rows)
    others -= {"errors"}  # An export has this field too, where any translation has errors.
    return DETAILS in others or others.isdisjoint(field.name for field in FIELDS)


def _as_written(table: Table) -> Table:
    """Return the table with the export's own words in its header, where their case or spacing was changed."""
    columns = []
    for column in table.columns:
        folded = fold(column)
        if folded in exportformat.RESERVED and folded not in table.columns:
            column = folded
        columns.append(OWN_WORDS.sub(lambda found: re.sub("[ -]", "_", found[0].lower()), column))
    return replace(table, columns=columns)


class ExportImport:
    def __init__(self, pending: PendingImport, table: Table) -> None:
        self.pending, self.table = pending, _as_written(table)
        if missing := [column for column in COLUMNS if column not in self.table.columns]:
            raise InputError(
                f"{table.name} is an exported collection without these columns: {', '.join(missing)}. "
                f"Put them back, or remove the column “{DETAILS}” to read it as any other table."
            )
        # The passage of the last row, which the next row often shares.
        self.passage = PendingRow()
        # By kind of column, such as attribute: each column's own part of its name.
        self.spread: dict[str, dict[str, str]] = defaultdict(dict)
        others = []
        for column in self.table.columns:
            if named := SPREAD.fullmatch(column):
                self.spread[named[1] or "settings"][column] = named[2] or named[3] or ""
            elif column not in exportformat.RESERVED:
                others.append(column)
        self._read_numbers(others)

    def _read_numbers(self, others: list[str]) -> None:
        """Any other column that holds numbers is a score. One that has settings must hold them."""
        required = [*HUMAN_SCORES, "position"]
        narrow = self.table.narrowed([*required, *others])
        self.numbers = {name: narrow.numbers(name) for name in required}
        self.scores = {}
        for column in others:
            try:
                self.scores[column] = narrow.numbers(column)
            except InputError:
                if column in self.spread["settings"].values():
                    raise
        self.pending.notes.append(f"{self.table.name}: a collection that TrustSurvey exported.")
        if unused := [column for column in others if column not in self.scores]:
            self.pending.notes.append(f"{self.table.name}: columns not used: {', '.join(unused)}.")

    def run(self) -> None:
        if not self.table.rows:
            raise InputError(f"{self.table.name} has no rows below its header.")
        for index, (line, cells) in enumerate(self.table.records()):
            try:
                self._row(index, cells, (self.table.name, line))
            except ValueError as error:
                self.pending.refuse((self.table.name, line), str(error))
        self._put()
        self.pending.check()
        if self.pending.ties:
            self.pending.notes.append(ties_note(self.pending.collection))

    def _put(self) -> None:
        if self.passage["key"]:
            self.pending.put(self.passage)

    def _row(self, index: int, cells: dict[str, str], place: FileLine) -> None:
        details = _decoded(cells, DETAILS, Details) or Details()
        columns = (*exportformat.PASSAGE_TEXTS, *exportformat.TRANSLATION_TEXTS)
        texts = {column: str(_value(cells, column, details.exact) or "") for column in columns}
        if details.checksum not in (None, exportformat.checksum(texts)):
            raise ValueError(
                "a text has changed since the export, so the row's scores and verdict are not its own. "
                "Import the file as it was and edit the text in admin, or empty this row's details and scores"
            )
        if not texts["passage"]:
            raise ValueError("the passage ID is empty")
        if texts["passage"] != self.passage["key"]:
            self._put()
            self.passage = self.pending.find(texts["passage"])
        passage = self.passage
        self._describe(passage, index, cells, texts, details, place)
        if texts["system"]:
            values = self._translation(index, cells, texts, details)
            self.pending.translation(passage, texts["system"], place, **values)
            if details.tie:
                self.pending.ties[texts["passage"], texts["system"]] = details.tie
        elif texts["translation"] or any(self.numbers[name][index] is not None for name in HUMAN_SCORES):
            raise ValueError("the system is empty")
        if details.collection:
            self._describe_collection(details.collection)

    def _describe(
        self,
        passage: PendingRow,
        index: int,
        cells: dict[str, str],
        texts: dict[str, str],
        details: Details,
        place: FileLine,
    ) -> None:
        values = {name: texts[column] for column, name in exportformat.PASSAGE_TEXTS.items()}
        for name in ("source_language", "target_language"):
            values[name] = normal_tag(values[name])
        position = self.numbers["position"][index]
        if position is not None and not (position.is_integer() and 0 <= position <= LAST_POSITION):
            raise ValueError(f"the position “{position:g}” is not a whole number")
        references = self._values("reference", cells, details)
        self.pending.describe(
            passage,
            values.pop("key"),
            place,
            **values,
            position=None if position is None else int(position),
            extra_references=[str(references[number]) for number in sorted(references, key=int)],
            attributes=self._values("passage_attribute", cells, details),
            origin=details.passage_origin,
        )
        pieces = sorted(self.spread["suggestions"].items(), key=lambda piece: int(piece[1]))
        if suggestions := "".join(cells[column] for column, _ in pieces):
            # They may be longer than any text that `describe` takes.
            passage.given["suggestions"] = suggestions

    def _translation(
        self, index: int, cells: dict[str, str], texts: dict[str, str], details: Details
    ) -> dict[str, object]:
        verdict = cells["confirmed"].strip().lower()
        if verdict not in VERDICTS:
            raise ValueError(f"the verdict “{verdict[:40]}” is not 1, 0 or empty")
        # A row whose details were emptied may hold any text.
        is_unseen = DETAILS in cells and details.checked != exportformat.verdict_checksum(texts)
        values: dict[str, object] = {name: getattr(details, name) for name in exportformat.IN_DETAILS}
        for name in ("words", "source_words", "alignments"):
            values[name] = [list(pair) for pair in getattr(details, name)]
        errors = _decoded(cells, "errors", list[ErrorSpan]) or []
        source_errors = _decoded(cells, "source_errors", list[ErrorSpan]) or []
        _check_spans(texts["translation"], errors, details.words)
        _check_spans(texts["source"], source_errors, details.source_words)
        scores = {column: each[index] for column, each in self.scores.items() if each[index] is not None}
        settings = {name: cells[column] for column, name in self.spread["settings"].items() if cells[column]}
        return values | {
            **{name: self.numbers[name][index] for name in HUMAN_SCORES},
            "text": texts["translation"],
            "label": texts["label"],
            "confirmed": None if is_unseen else VERDICTS[verdict],
            "ratings": _decoded(cells, "ratings", dict[str, dict[str, float]]),
            "errors": errors,
            "source_errors": source_errors,
            "attributes": self._values("attribute", cells, details),
            "scores": {exportformat.score_in(column): score for column, score in scores.items()},
            "score_settings": {exportformat.score_in(column): how for column, how in settings.items()},
        }

    def _values(self, kind: str, cells: dict[str, str], details: Details) -> Attributes:
        """Return the values that a row has in the columns of one kind, by name."""
        found = {name: _value(cells, column, details.exact) for column, name in self.spread[kind].items()}
        return {name: value for name, value in found.items() if value is not None}

    def _describe_collection(self, about: CollectionDetails) -> None:
        collection = self.pending.collection
        # The export's own provenance says more than the name of its file.
        own = [
            each for each in collection.provenance.splitlines() if each != f"Imported from {self.table.name}"
        ]
        added = [line for line in own if line not in about.provenance.splitlines()]
        collection.provenance = "\n".join(filter(None, [about.provenance, *added]))
        if about.licence not in collection.licence:
            collection.licence = "; ".join(filter(None, [collection.licence, about.licence]))
        if len(collection.licence) > 200:
            raise ValueError("with this licence the collection's is longer than 200 characters")
        if not collection.pk:
            collection.label_rules, collection.system_scores = about.thresholds, about.system_scores


def _check_spans(text: str, errors: list[ErrorSpan], words: Pairs) -> None:
    spans = [*((error["start"], error["end"]) for error in errors), *words]
    if not all(start <= end <= len(text) for start, end in spans):
        raise ValueError("an error span or a word lies outside its text")


def _decoded(cells: dict[str, str], column: str, shape: type[Shape]) -> Shape | None:
    if not (text := cells.get(column, "").strip()):
        return None
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError as error:
        raise ValueError(f"the column “{column}” cannot be read ({error})".replace("`", "")) from error


def _value(cells: dict[str, str], column: str, exact: Attributes) -> str | int | float | bool | None:
    """Return the exact value that the cell was written from, or its text if someone has changed it."""
    cell, stored = tidy(cells[column]), exact.get(column)
    if isinstance(stored, str) and tidy(stored) == cell:
        return stored
    if isinstance(stored, bool) and VERDICTS.get(cell.lower()) is not None:
        return VERDICTS[cell.lower()]
    if isinstance(stored, int | float):
        with suppress(ValueError):
            number = parse_number(cell)
            return stored if math.isclose(number, stored, rel_tol=1e-14) else number
    return cell or None
