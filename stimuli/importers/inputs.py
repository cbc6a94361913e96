"""From the files of one import to a checked draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.errors import InputError
from analysis.tables import File, Table, read_table, read_text
from stimuli.importers.aligned import import_aligned, is_aligned_text
from stimuli.importers.draft import Draft
from stimuli.importers.guessing import complete_mapping, known_names
from stimuli.importers.languages import language_pair
from stimuli.importers.mapping import TEXTS, Mapping
from stimuli.importers.parallel import import_parallel
from stimuli.importers.segments import ROLES, ROOT, Segments, read_segments
from stimuli.importers.systems import system_of
from stimuli.importers.table import TableImport
from stimuli.importers.tags import line_field
from stimuli.models import Collection

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".jsonl", ".ndjson", ".json")


@dataclass
class Input:
    file: File
    role: str  # table, aligned, source, reference, translation, tags, source_tags or alignments
    system: str = ""
    mapping: Mapping = field(default_factory=dict)
    table: Table | None = None

    def read(self) -> Table:
        self.table = self.table or read_table(self.file, known_names(self.mapping))
        return self.table


def guess_role(file: File, *, alone: bool) -> str:
    if file.suffix in TABLE_SUFFIXES or file.data.startswith(b"PK\x03\x04"):
        return "table"
    start = read_text(file)[:5000]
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


def prepare(collection: Collection, inputs: Sequence[Input], languages: str = "") -> Draft:
    """Texts are read before the tables that only score them, whatever the order of the files."""
    try:
        pair = language_pair(languages.strip())
    except ValueError as error:
        raise InputError(f"{error}.") from error
    draft = Draft(collection)
    for given in inputs:
        if given.role == "aligned":
            import_aligned(draft, given.file, given.system, pair)
    texts = [given for given in inputs if given.role not in ("table", "aligned")]
    if series := [each for given in texts for each in _series(draft, given)]:
        import_parallel(draft, series, pair)
    tables = [
        (given, complete_mapping(given.read(), given.mapping)) for given in inputs if given.role == "table"
    ]
    for given, mapping in sorted(tables, key=lambda table: table[1].keys().isdisjoint(TEXTS)):
        draft.notes += _describe(given.read(), mapping)
        TableImport(draft, given.read(), mapping, given.system, pair).run()
    return draft


def _series(draft: Draft, given: Input) -> list[Segments]:
    found = read_segments(given.file)
    for series in found:
        series.role = given.role
        if len(found) == 1:
            series.system = given.system or series.system or system_of(given.file)
        what = (
            f"the system {series.system}"
            if given.role == "translation"
            else f"the {given.role.replace('_', ' ')}"
        )
        draft.notes.append(f"{series.name}: {what}.")
    return found


def _describe(table: Table, mapping: Mapping) -> list[str]:
    used = {column for columns in mapping.values() for column in columns}
    used |= {f"{column}_settings" for column in mapping.get("score", ())}
    read = "; ".join(
        field if columns == [field] else f"{field} from {', '.join(columns)}"
        for field, columns in mapping.items()
    )
    unused = ", ".join(column for column in table.columns if column not in used)
    return [f"{table.name}: {read}.", *([f"{table.name}: columns not used: {unused}."] if unused else [])]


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
