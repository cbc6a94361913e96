"""Systems' names: in the names of their output files, and in tables of scores."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from analysis.tables import File, Table
from analysis.wording import counted, first_few
from stimuli.importers.pending import PendingImport, PendingRow

NOT_THE_SYSTEM = re.compile(r"(?i)[a-z]{2}-[a-z]{2}|\w*(test|dev)\w*\d{4}\w*|txt|text|sgml?|hyp|out")


def system_of(file: File) -> str:
    """Return the system that a file's name gives: uedin-nmt for newstest2016.cs-en.uedin-nmt.gz."""
    parts = [part for part in file.plain_name.split(".") if part and not NOT_THE_SYSTEM.fullmatch(part)]
    if len(parts) > 1 and re.fullmatch("[a-z]{2}", parts[-1]) and parts[-1] != "mt":
        parts.pop()  # a language
    return ".".join(parts) or file.plain_name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def spellings(names: Iterable[str], known: Collection[str] = ()) -> dict[str, str]:
    """Give names that differ only in case or width one spelling: a known one, or the commonest."""
    counts = Counter(names)
    ranked = sorted(counts, key=lambda name: (-counts[name], not unicodedata.is_normalized("NFKC", name)))
    usual = {_folded(name): name for name in reversed([*sorted(known), *ranked])}
    return {name: name if name in known else usual[_folded(name)] for name in counts}


def _bare(system: str) -> str:
    """Return the name without its submission number, which WMT does not always write. Llama-3.1 has none."""
    return re.sub(r"(?<!\d)\.\d+\Z|\.\d{3,}\Z", "", _folded(system))


class KnownSystems:
    """Finds the system that a row of scores is for. Published scores cover systems that few users import."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self.found = {name: name for name in self.names}
        self.skipped: Counter[str] = Counter()

    def system(self, passage: PendingRow, written: str) -> str:
        """The system that a row of scores is for, or nothing if none of its output is in the collection."""
        if not written:
            count = len(passage.translations)
            if count != 1:
                raise ValueError(f"passage “{passage['key']}” has {count} translations; name the system")
            return next(iter(passage.translations))
        system = self.named(written)
        if not system:
            self.skipped[written] += 1
        elif system not in passage.translations:
            raise ValueError(f"passage “{passage['key']}” has no translation from “{system}”")
        return system

    def named(self, written: str) -> str:
        """Return the known system that a name stands for, or nothing."""
        if written not in self.found:
            self.found[written] = self._match(written)
        return self.found[written]

    def _match(self, written: str) -> str:
        matches = [
            name
            for name in self.names
            if _folded(written) in (_folded(name), _bare(name)) or _bare(written) == _folded(name)
        ]
        if len(matches) > 1:
            raise ValueError(f"the system “{written}” could be {' or '.join(sorted(matches))}")
        return matches[0] if matches else ""

    def report(self, pending: PendingImport, table: Table) -> None:
        if self.skipped.total() == len(table.rows):
            listed = rows_by_name(self.skipped)
            pending.refuse((table.name, table.lines[0]), f"none of these systems is known: {listed}")
        elif self.skipped:
            pending.notes.append(no_output_note(table.name, self.skipped))


def rows_by_name(rows: Counter[str]) -> str:
    return first_few([f"{name} ({counted(count, 'row')})" for name, count in rows.most_common()], 10)


def no_output_note(file: str, skipped: Counter[str]) -> str:
    return f"{file}: left out the scores of systems with no output: {rows_by_name(skipped)}."
