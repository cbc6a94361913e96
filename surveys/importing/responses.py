"""Adds the people in a checked file to those whom a study has. Every row is checked before any is stored."""

from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

import msgspec

from analysis.errors import InputError
from analysis.spec.design import Value
from analysis.spec.lineage.names import Renaming, renamings
from analysis.tables.files import Source
from surveys.draft.drafts import whole_draft
from surveys.exporting import queries
from surveys.exporting.studydata import StudyData
from surveys.importing.checking import CheckedFile, open_responses
from surveys.importing.choices import ImportChoices
from surveys.importing.details import Editions
from surveys.importing.faults import Faults
from surveys.models import Study, Version
from surveys.questions.cells import quoted
from surveys.records.storing import Record, store_records
from surveys.versions.freezing import freeze
from workspace.progress import progress_bar
from workspace.snapshot import snapshot


class StoredParticipant(NamedTuple):
    origin: str
    code: str
    group: str
    status: str
    answers: dict[str, Value]


def check_responses(study: Study, source: Source, choices: ImportChoices | None = None) -> "ResponseImport":
    choices, editions = choices or ImportChoices(), editions_for_data(study)
    return ResponseImport(
        study, CheckedFile(study, editions, open_responses(source, editions, choices), choices)
    )


def editions_for_data(study: Study) -> Editions:
    """The versions that rows may belong to. A draft counts as the next one, but is not frozen yet."""
    editions = [(version, version.design) for version in study.versions.all()]
    if not editions or study.state == Study.State.DRAFT:
        design, _ = freeze(whole_draft(study))
        if not editions or not editions[-1][0].has_design(design):
            editions.append((Version(number=len(editions) + 1), design))
    renamed = renamings({version.number: design for version, design in editions})
    return [(version, renamed[version.number].by_group) for version, _ in editions]


class ResponseImport:
    """What a file adds to the study. Making one changes nothing."""

    def __init__(self, study: Study, file: CheckedFile) -> None:
        self.study, self.file, self.editions = study, file, file.editions
        *earlier, (newest, design) = self.editions
        self._renamings = {each.number: Renaming(each.design, renamed) for each, renamed in earlier}
        self._renamings[newest.number] = Renaming(design, design)
        self._stored_names = cache(self._names_stored_in)
        # Each participant who is not stored yet, and the index of their row.
        self.new = dict(file.rows)
        self.counts = file.counts.copy()
        self._set_aside_those_stored()

    def records(self) -> Iterator[Record]:
        return (self._as_stored(self.file.record(index)) for index in self.new.values())

    def store(self, version: Version) -> None:
        """`version` is the study's newest, which a draft has only just become."""
        if not version.has_design(self.editions[-1][1]):
            raise InputError("The study changed while the file was being checked. Try again.")
        self.file.reader.versions[self.editions[-1][0].number] = version
        records = progress_bar("rows", self.records(), len(self.new))
        store_records(self.study, records)

    def _set_aside_those_stored(self) -> None:
        """Leave out participants whom the study has already, and refuse those whose rows differ."""
        pages = (page for renaming in self._renamings.values() for page in renaming.published.pages)
        measures = {q.name for page in pages for q in page.questions if q.source == "measure"}
        faults = Faults(self.file.sheet.table.name)
        for stored in _stored_among(self.study, self.new):
            index = self.new.pop(stored.code)
            record = self.file.record(index)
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
                faults.add(self.file.people.table.lines[index], cause)
        faults.refuse_if_any()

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


def _stored_among(study: Study, codes: Container[str]) -> Iterator[StoredParticipant]:
    with snapshot() as alias:
        for origin in ("imported", "simulated"):
            for row in queries.rows(StudyData(study, origin == "simulated", alias), queries.WIDE):
                if row.code in codes:
                    answers = msgspec.json.decode(queries.merged(row.answers))
                    yield StoredParticipant(origin, row.code, row.group, row.status, answers)
