"""From the files of one import to what it would add, checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.errors import InputError
from analysis.tables import File, Table, open_text, read_table
from stimuli.importers.languages import language_pair
from stimuli.importers.lines.aligned import import_aligned, is_aligned_text
from stimuli.importers.lines.parallel import import_parallel
from stimuli.importers.lines.segments import ROLES, ROOT, Segments, read_segments
from stimuli.importers.pending import PendingImport
from stimuli.importers.systems import system_of
from stimuli.importers.tables.exported import ExportImport, is_export
from stimuli.importers.tables.fields import TEXTS
from stimuli.importers.tables.guessing import filled_fields, known_names, match_stimuli
from stimuli.importers.tables.rows import TableImport
from stimuli.importers.tags import line_field
from stimuli.models import Collection
from workspace.matching import ColumnMap

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".jsonl", ".ndjson", ".json")


@dataclass
class Input:
    """A file and what it holds. Once it is read into a spool, only its name is kept here."""

    file: File
    role: str  # table, aligned, source, reference, translation, tags, source_tags or alignments
    system: str = ""
    mapping: ColumnMap = field(default_factory=dict)
    _table: Table | None = None
    _series: list[Segments] | None = None

    def read(self) -> Table:
        if self._table is None:
            self._table = read_table(self.file, known_names(self.mapping), spooled=True)
            self.file = File(self.file.name, b"")
        return self._table

    def series(self) -> list[Segments]:
        if self._series is None:
            self._series = read_segments(self.file)
            self.file = File(self.file.name, b"")
        return self._series

    @property
    def is_export(self) -> bool:
        """Whether it is an exported collection. With a `mapping` it is read as any other table."""
        return self.role == "table" and not self.mapping and is_export(self.read())

    def columns(self) -> ColumnMap:
        """Return the columns of each field that has any: as in `mapping`, or else as guessed."""
        return filled_fields(match_stimuli(self.read(), self.mapping))


def guess_role(file: File, *, alone: bool) -> str:
    """Return what a file holds, going by its name and first lines. `alone` says that it is the only one."""
    if file.suffix in TABLE_SUFFIXES or file.data.startswith(b"PK\x03\x04"):
        return "table"
    start = open_text(file).stream().read(5000)
    if root := ROOT.search(start[:1000]):
        return ROLES[root[1].lower()]
    if is_aligned_text(start):
        return "aligned"
    if role := line_field(file.name, start):
        return role
    if alone:
        return "table"
    words = set(re.split(r"[^a-z]+", file.name.lower()))
    if words & {"src", "source"}:
        return "source"
    return "reference" if words & {"ref", "refa", "refb", "reference", "pe"} else "translation"


def prepare(collection: Collection, inputs: Sequence[Input], languages: str = "") -> PendingImport:
    """Texts are read before the tables that only score them, whatever the order of the files."""
    try:
        pair = language_pair(languages.strip())
    except ValueError as error:
        raise InputError(f"{error}.") from error
    # The files are read first, so that their bytes and the collection's keys are not in memory together.
    tables = [(given, given.columns()) for given in inputs if given.role == "table" and not given.is_export]
    pending = PendingImport(collection)
    for given in inputs:
        if given.is_export:
            ExportImport(pending, given.read()).run()
        if given.role == "aligned":
            import_aligned(pending, given.file, given.system, pair)
    texts = [given for given in inputs if given.role not in ("table", "aligned")]
    series = [each for given in texts for each in _series(pending, given)]
    if series:
        import_parallel(pending, series, pair)
    for given, mapping in sorted(tables, key=lambda table: table[1].keys().isdisjoint(TEXTS)):
        pending.notes += _describe(given.read(), mapping)
        TableImport(pending, given.read(), mapping, given.system, pair).run()
    return pending


def _series(pending: PendingImport, given: Input) -> list[Segments]:
    found = given.series()
    for series in found:
        series.role = given.role
        if len(found) == 1:
            series.system = given.system or series.system or system_of(given.file)
        if given.role == "translation":
            what = f"the system {series.system}"
        else:
            what = f"the {given.role.replace('_', ' ')}"
        pending.notes.append(f"{series.name}: {what}.")
    return found


def _describe(table: Table, mapping: ColumnMap) -> list[str]:
    used = {column for columns in mapping.values() for column in columns}
    used |= {f"{column}_settings" for column in mapping.get("score", ())}
    read = "; ".join(
        field if columns == [field] else f"{field} from {', '.join(columns)}"
        for field, columns in mapping.items()
    )
    unused = ", ".join(column for column in table.columns if column not in used)
    notes = [f"{table.name}: {read}."]
    if unused:
        notes.append(f"{table.name}: columns not used: {unused}.")
    return notes


def describe_collection(
    collection: Collection, inputs: Sequence[Input], provenance: str, licence: str
) -> None:
    """Add to the provenance what it does not say yet, the names of the files included."""
    lines = collection.provenance.splitlines()
    added = [*provenance.strip().splitlines(), *(f"Imported from {given.file.name}" for given in inputs)]
    collection.provenance = "\n".join([*lines, *(line for line in added if line not in lines)])
    if licence not in collection.licence.split("; "):
        collection.licence = "; ".join(filter(None, [collection.licence, licence]))
    for name in ("name", "licence"):
        if len(getattr(collection, name)) > 200:
            raise InputError(f"The collection's {name} is longer than 200 characters.")
    if not collection.name:
        raise InputError("The collection needs a name.")
