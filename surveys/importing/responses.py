"""Importing responses that were collected elsewhere: every row is checked before any is stored."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import msgspec

from analysis.errors import InputError
from analysis.spec.design import Value, all_columns
from analysis.spec.lineage.names import Renaming, renamings
from analysis.tables.files import Source
from analysis.wording import first_few
from surveys.draft.drafts import whole_draft
from surveys.exporting import queries
from surveys.exporting.studydata import StudyData
from surveys.importing import mapping
from surveys.importing.answers import label_columns
from surveys.importing.mapping import DETAILS, ImportChoices
from surveys.importing.renamed import refuse_if_names_moved
from surveys.importing.rows import Editions, RowReader
from surveys.importing.sheet import Sheet, read_sheet
from surveys.models import Study, Version
from surveys.questions.cells import quoted
from surveys.records.storing import Record, store_records
from surveys.versions.freezing import freeze
from workspace.progress import progress_bar
from workspace.snapshot import snapshot

MOST_CAUSES = 200


class StoredParticipant(NamedTuple):
    origin: str
    code: str
    group: str
    status: str
    answers: dict[str, Value]


def check_responses(study: Study, source: Source, choices: ImportChoices | None = None) -> "ResponseImport":
    choices, editions = choices or ImportChoices(), editions_for_data(study)
    return ResponseImport(study, editions, read_responses(source, editions, choices), choices)


def editions_for_data(study: Study) -> Editions:
    """The versions that rows may belong to. A draft counts as the next one, but is not frozen yet."""
    editions = [(version, version.design) for version in study.versions.all()]
    if not editions or study.state == Study.State.DRAFT:
        design, _ = freeze(whole_draft(study))
        if not editions or not editions[-1][0].has_design(design):
            editions.append((Version(number=len(editions) + 1), design))
    renamed = renamings({version.number: design for version, design in editions})
    return [(version, renamed[version.number].by_group) for version, _ in editions]


def read_responses(source: Source, editions: Editions, choices: ImportChoices) -> Sheet:
    answers = mapping.answer_fields(design for _, design in editions)
    return read_sheet(source, [*DETAILS, *answers, *filter(None, choices.columns.values())])


class ResponseImport:
    """A file that has passed every check. Making one changes nothing."""

    def __init__(self, study: Study, editions: Editions, sheet: Sheet, choices: ImportChoices) -> None:
        self.study, self.editions, self.sheet, self.choices = study, editions, sheet, choices
        answers = mapping.answer_fields(design for _, design in editions)
        matching = mapping.match_responses(sheet, answers, choices.columns)
        self.matched = mapping.single_columns(matching)
        # An export's labels only repeat the codes beside them.
        labels = set(label_columns(sheet.table, self.matched).values())
        self.unused = [name for name in mapping.unused_columns(sheet, matching) if name not in labels]
        self.lacking = mapping.unfilled_fields(mapping.answer_fields([editions[-1][1]]), self.matched)
        self.reader = RowReader(sheet, editions, self.matched, choices)
        *earlier, (newest, design) = editions
        self._renamings = {each.number: Renaming(each.design, renamed) for each, renamed in earlier}
        self._renamings[newest.number] = Renaming(design, design)
        self._stored_names = cache(self._names_stored_in)
        self._check_header()
        self._lines_by_cause: dict[str, list[int]] = defaultdict(list)
        # Each participant who is not stored yet, and the index of their row.
        self.new: dict[str, int] = {}
        self.counts: Counter[tuple[str, str, str]] = Counter()
        self.lines_by_recruiter_id: dict[str, list[int]] = defaultdict(list)
        self._versions_met: set[int] = set()
        self._check_rows()
        self._check_age()
        self._set_aside_those_stored()
        self._refuse_if_faulty()

    def records(self) -> Iterator[Record]:
        return (self._as_stored(self._record(index)) for index in self.new.values())

    def store(self, version: Version) -> None:
        """`version` is the study's newest, which a draft has only just become."""
        if not version.has_design(self.editions[-1][1]):
            raise InputError("The study changed while the file was being checked. Try again.")
        self.reader.versions[self.editions[-1][0].number] = version
        records = progress_bar("rows", self.records(), len(self.new))
        store_records(self.study, records)

    def sample(self, count: int) -> tuple[list[str], list[list[Value | None]]]:
        """Return the columns and the first new rows, as an export would have them."""
        columns = list(all_columns([design for _, design in self.editions]))
        rows = [
            [record.code, record.group, record.status, *map(record.answers.get, columns)]
            for record in map(self._record, islice(self.new.values(), count))
        ]
        return ["participant", "group", "status", *columns], rows

    def _check_header(self) -> None:
        name = self.sheet.table.name
        if not self.choices.ignore_others:
            absent = [detail for detail in DETAILS if detail not in self.matched]
            mapping.refuse_possible_misspellings(self.sheet, self.unused, self.lacking, absent)
        if "participant" not in self.matched:
            raise InputError(
                f"{name} has no column “participant”. Name the column that tells people apart "
                "(--map participant=COLUMN)."
            )
        if "group" not in self.matched and not self.choices.group and len(self.editions[-1][1].groups) > 1:
            raise InputError(
                f"{name} has no column “group”. Name the column that holds it (--map group=COLUMN), "
                "or the one group of everyone in the file (--group GROUP)."
            )

    def _check_rows(self) -> None:
        table = self.sheet.table
        rows = progress_bar("rows checked", zip(table.lines, table.rows, strict=True), len(table.rows))
        for index, (line, row) in enumerate(rows):
            problems: list[str] = []
            if record := self.reader.read(line, row, problems):
                self.counts[record.group, record.status, record.origin] += 1
                self._versions_met.add(record.version.number)
                if record.recruiter_id:
                    self.lines_by_recruiter_id[record.recruiter_id].append(line)
                first = self.new.setdefault(record.code, index)
                if first != index:
                    where = f"line {table.lines[first]}"
                    problems.append(f"the participant {quoted(record.code)} is a duplicate of {where}")
            for problem in problems:
                self._lines_by_cause[problem].append(line)
            if len(self._lines_by_cause) > MOST_CAUSES:
                break
        self._refuse_if_faulty()

    def _check_age(self) -> None:
        if self._versions_met and max(self._versions_met) < max(self._renamings):
            designs = {number: renaming.published for number, renaming in self._renamings.items()}
            refuse_if_names_moved(designs, self._versions_met, self.sheet.table.columns, self.choices)

    def _set_aside_those_stored(self) -> None:
        """Leave out participants whom the study has already, and note those whose rows differ."""
        pages = (page for renaming in self._renamings.values() for page in renaming.published.pages)
        measures = {q.name for page in pages for q in page.questions if q.source == "measure"}
        for stored in _stored_among(self.study, self.new):
            index = self.new.pop(stored.code)
            record = self._record(index)
            self.counts[record.group, record.status, record.origin] -= 1
            record = self._as_stored(record)
            before = {
                "group": stored.group,
                "status": stored.status,
                "origin": stored.origin,
                **stored.answers,
            }
            now = {"group": record.group, "status": record.status, "origin": record.origin, **record.answers}
            # Measures are computed at export, so the file has some that were never stored.
            now = {name: value for name, value in now.items() if name in before or name not in measures}
            if now != before:
                name = next(name for name in now | before if now.get(name) != before.get(name))
                cause = f"the participant {quoted(stored.code)} is already stored, with a different “{name}”"
                self._lines_by_cause[cause].append(self.sheet.table.lines[index])

    def _record(self, index: int) -> Record:
        record = self.reader.read(self.sheet.table.lines[index], self.sheet.table.rows[index], [])
        assert record
        return record

    def _as_stored(self, record: Record) -> Record:
        """Return the record under the names that its own version has."""
        if record.version.number >= self.editions[-1][0].number:
            return record
        group, columns = self._stored_names(record.version.number, record.group)
        answers = {columns[name]: value for name, value in record.answers.items()}
        return msgspec.structs.replace(record, group=group, answers=answers)

    def _names_stored_in(self, number: int, group: str) -> tuple[str, dict[str, str]]:
        renaming = self._renamings[number]
        stored_group = next(stored for stored, newest in renaming.groups.items() if newest == group)
        return stored_group, renaming.stored_columns(stored_group)

    def _refuse_if_faulty(self) -> None:
        problems = [
            f"line {lines[0]}: {cause}{_also(lines[1:])}." for cause, lines in self._lines_by_cause.items()
        ]
        if problems:
            raise InputError.listing(f"Nothing was imported from {self.sheet.table.name}:", problems)


def _stored_among(study: Study, codes: Container[str]) -> Iterator[StoredParticipant]:
    with snapshot() as alias:
        for origin in ("imported", "simulated"):
            for row in queries.rows(StudyData(study, origin == "simulated", alias), queries.WIDE):
                if row.code in codes:
                    answers = msgspec.json.decode(queries.merged(row.answers))
                    yield StoredParticipant(origin, row.code, row.group, row.status, answers)


def _also(lines: list[int]) -> str:
    if not lines:
        return ""
    noun = "line" if len(lines) == 1 else "lines"
    return f" (also {noun} {first_few(lines, 3)})"
