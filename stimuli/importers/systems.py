"""Systems' names: in the names of their output files, and in tables of scores."""

import re
from collections import Counter

from analysis.tables import File, Table
from analysis.wording import counted
from stimuli.importers.pending import PendingImport, PendingRow

NOT_THE_SYSTEM = re.compile(r"(?i)[a-z]{2}-[a-z]{2}|\w*(test|dev)\w*\d{4}\w*|txt|text|sgml?|hyp|out")


def system_of(file: File) -> str:
    """Return the system that a file's name gives: uedin-nmt for newstest2016.cs-en.uedin-nmt.gz."""
    parts = [part for part in file.plain_name.split(".") if part and not NOT_THE_SYSTEM.fullmatch(part)]
    if len(parts) > 1 and re.fullmatch("[a-z]{2}", parts[-1]) and parts[-1] != "mt":
        parts.pop()  # a language
    return ".".join(parts) or file.plain_name


def _bare(system: str) -> str:
    """Return the name without its submission number, which WMT does not always write."""
    return re.sub(r"\.\d+\Z", "", system.casefold())


class KnownSystems:
    """Finds the system that a row of scores is for. Published scores cover systems that few users import."""

    def __init__(self, pending: PendingImport) -> None:
        self.pending = pending
        self.names = set(pending.systems)
        self.found = {name: name for name in self.names}
        self.skipped: Counter[str] = Counter()

    def system(self, passage: PendingRow, written: str) -> str:
        """The system that a row of scores is for, or nothing if none of its output is in the collection."""
        if not written:
            count = len(passage.translations)
            if count != 1:
                raise ValueError(f"passage “{passage['key']}” has {count} translations; name the system")
            return next(iter(passage.translations))
        if written not in self.found:
            self.found[written] = self._match(written)
        system = self.found[written]
        if not system:
            self.skipped[written] += 1
        elif system not in passage.translations:
            raise ValueError(f"passage “{passage['key']}” has no translation from “{system}”")
        return system

    def _match(self, written: str) -> str:
        matches = [
            name
            for name in self.names
            if written.casefold() in (name.casefold(), _bare(name)) or _bare(written) == name.casefold()
        ]
        if len(matches) > 1:
            raise ValueError(f"the system “{written}” could be {' or '.join(sorted(matches))}")
        return matches[0] if matches else ""

    def report(self, table: Table) -> None:
        listed = ", ".join(
            f"{system} ({counted(rows, 'row')})" for system, rows in self.skipped.most_common(10)
        )
        if self.skipped.total() == len(table.rows):
            self.pending.refuse((table.name, table.lines[0]), f"none of these systems is known: {listed}")
        elif self.skipped:
            self.pending.notes.append(
                f"{table.name}: left out the scores of systems with no output: {listed}."
            )
