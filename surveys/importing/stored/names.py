"""A file has the study's newest names, and stored answers keep those of their own version."""

from functools import cache

import msgspec

from analysis.spec.design import Value
from analysis.spec.lineage.names import Renaming
from surveys.importing.details import Editions
from surveys.records.storing import Record


class VersionNames:
    def __init__(self, editions: Editions) -> None:
        *earlier, (newest, design) = editions
        self._newest = newest.number
        self._renamings = {each.number: Renaming(each.design, renamed) for each, renamed in earlier}
        self._renamings[newest.number] = Renaming(design, design)
        self._stored_names, self._newest_columns = cache(self._names_stored_in), cache(self._columns_today)
        pages = (page for _, renamed in editions for page in renamed.pages)
        self.measures = {q.name for page in pages for q in page.questions if q.source == "measure"}

    def as_stored(self, record: Record) -> Record:
        """Return the record under the names that its own version has."""
        if record.version.number >= self._newest:
            return record
        group, columns = self._stored_names(record.version.number, record.group)
        answers = {columns[name]: value for name, value in record.answers.items()}
        return msgspec.structs.replace(record, group=group, answers=answers)

    def as_newest(self, number: int, group: str, answers: dict[str, Value]) -> tuple[str, dict[str, Value]]:
        """Return a stored group and answers under the newest names."""
        if number >= self._newest:
            return group, answers
        columns = self._newest_columns(number, group)
        renamed = {columns.get(name, name): value for name, value in answers.items()}
        return self._renamings[number].groups[group], renamed

    def _names_stored_in(self, number: int, group: str) -> tuple[str, dict[str, str]]:
        renaming = self._renamings[number]
        stored_group = next(stored for stored, newest in renaming.groups.items() if newest == group)
        return stored_group, renaming.stored_columns(stored_group)

    def _columns_today(self, number: int, group: str) -> dict[str, str]:
        return {stored: newest for newest, stored in self._renamings[number].stored_columns(group).items()}
