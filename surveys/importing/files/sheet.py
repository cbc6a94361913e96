"""A file of responses with one header, whatever wrote it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain

from analysis.tables import Setting, Table, is_missing, read_table
from analysis.tables.files import Source
from analysis.tables.guesses import Sample
from analysis.tables.table import Cells
from surveys.importing.tools import TOOLS, has_first_columns, recognise, split_heading
from surveys.importing.tools.qualtrics import QUALTRICS
from surveys.importing.tools.record import Tool, fits, replaced
from surveys.questions.cells import whole_number

TOOL = Setting("tool", "Written by", {key: tool.title for key, tool in TOOLS.items()})
# They mark the header of a file whose cells hold the study's names.
HEADER_WORDS = ("Event Index", "Participant Private ID", "trial_type", "trial_index")
Pairs = Sequence[tuple[str, str]]


@dataclass
class Sheet:
    table: Table
    tool: Tool
    # Each column's name without any wording or number, and the wording of its question if the file has it.
    names: dict[str, str] = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)
    # Columns that the other tool added itself.
    bookkeeping: set[str] = field(default_factory=set)
    # Later columns of a repeated name are numbered: "age", "age (2)".
    repeated: set[str] = field(default_factory=set)
    layout: str = "person"
    # Where a cell holds answers by name, each name counts as a further column. These are each row's.
    unfolded: Sequence[Pairs] = ()
    unfolded_from: str = ""

    def header(self) -> Table:
        """Return the table to match columns against. With unfolded ones, it has no rows."""
        return (
            replace(self.table, columns=list(self.names), rows=[], lines=[]) if self.unfolded else self.table
        )

    def headed(self, pattern: str) -> list[str]:
        return [column for column in self.table.columns if fits(pattern, self.names[column])]

    def column_for(self, name: str) -> str:
        """Return the column in which the tool puts one of the importer's fields, if the file has it."""
        for heading in self.tool.columns.get(name, ()):
            if found := self.headed(heading) if isinstance(heading, str) else [self.table.columns[heading]]:
                return found[0]
        return ""

    def respelled(self, column: str) -> str:
        """Return a column's name as the study would spell it."""
        name = self.names[column]
        for pattern, replacement in self.tool.respellings:
            name = replaced(pattern, replacement, name)
        return name

    def cells(self, column: str) -> list[str]:
        """Return a column's cells. An unfolded one has none where a row does not name it."""
        if column in self.table.columns:
            return self.table.column(column)
        return self._unfolded_cells.get(column, [])

    @cached_property
    def _unfolded_cells(self) -> dict[str, list[str]]:
        cells = defaultdict(list)
        for column, cell in chain.from_iterable(self.unfolded):
            cells[column].append(cell)
        return cells

    def entries(self, columns: Iterable[str]) -> Iterator[dict[str, str]]:
        """Yield each row's cells in these columns, but for the blank ones."""
        wanted = set(columns)
        places = [(column, index) for index, column in enumerate(self.table.columns) if column in wanted]
        for number, row in enumerate(self.table.rows):
            cells = {column: row[index] for column, index in places if row[index].strip()}
            if self.unfolded:
                if self.layout == "json" and holds_json(cells.get(self.unfolded_from, "")):
                    del cells[self.unfolded_from]
                cells.update(pair for pair in self.unfolded[number] if pair[0] in wanted)
            yield cells

    def unnamed_answers(self) -> str:
        """Return the tool's column of answers, if it has some for which no row names a question."""
        column = self.unfolded_from or self.column_for("answer")
        if not column or self.layout == "answer":
            return ""
        cells = self.table.column(column)
        named = self.unfolded or [()] * len(cells)
        others = (cell for cell, pairs in zip(cells, named, strict=True) if not (pairs or holds_json(cell)))
        return "" if all(map(is_missing, others)) else column

    def row_test(self, patterns: Mapping[str, str]) -> Callable[[Cells], bool]:
        """Return a test of whether a row has any of these cells under these headings."""
        tests = [
            (self.table.columns.index(column), cells)
            for heading, cells in patterns.items()
            for column in self.headed(heading)
        ]
        matches = cache(fits)
        return lambda row: any(matches(cells, row[index]) for index, cells in tests)

    def likely_values(self) -> str:
        """Return what the tool's numbers are likelier to be: codes or labels."""
        columns = self.headed(self.tool.values_shown_by)
        shown = {cell for column in columns for cell in self.cells(column) if cell.strip()}
        if not shown:
            return self.tool.values
        return "likely labels" if None in map(whole_number, shown) else "codes"


def holds_json(cell: str) -> bool:
    return cell.startswith("{") and cell[1:].lstrip().startswith(('"', "}"))


def read_sheet(source: Source, names: Iterable[str]) -> Sheet:
    # Qualtrics' names must not be looked for: its older layout has them in the second row.
    expect = [name for name in (*names, *HEADER_WORDS) if not fits(QUALTRICS.own_columns, name)]
    table = read_table(source, expect, repeated_names=True)
    sheet = Sheet(table, TOOLS[table.settle(TOOL, recognise(table).key).value])
    _read_headings(sheet)
    _drop_further_headings(sheet)
    if sheet.tool.other_rows:
        is_other = sheet.row_test(sheet.tool.other_rows)
        kept = [index for index, row in enumerate(table.rows) if not is_other(row)]
        table.rows, table.lines = [table.rows[i] for i in kept], [table.lines[i] for i in kept]
    if sheet.bookkeeping:
        table.reading.samples[table.name] = _sample(sheet)
    return sheet


def _sample(sheet: Sheet) -> Sample:
    """Return the first rows without the addresses and the like that the tool has added."""
    table = sheet.table
    telling = [sheet.column_for(name) for name in sheet.tool.columns]
    shown = [column for column in table.columns if column in telling or column not in sheet.bookkeeping]
    places = list(map(table.columns.index, shown))
    return Sample(shown, [[row[place] for place in places] for row in table.rows[:3]])


def _read_headings(sheet: Sheet) -> None:
    table, tool = sheet.table, sheet.tool
    has_placeholders = bool(table.rows and fits(tool.placeholders, table.columns[0]))
    usual_names = list(tool.first_columns) if has_first_columns(tool, table) else []
    seen: Counter[str] = Counter()
    for index, heading in enumerate(table.columns):
        is_placeholder = has_placeholders and fits(tool.placeholders, heading)
        if is_placeholder:
            heading = table.rows[0][index].strip()
        seen[heading] += 1
        column = table.columns[index] = heading if seen[heading] == 1 else f"{heading} ({seen[heading]})"
        if column != heading:
            sheet.repeated.add(heading)
        sheet.names[column], sheet.wordings[column] = split_heading(tool, heading)
        if index < len(usual_names):
            sheet.names[column] = usual_names[index]
        if is_placeholder or fits(tool.own_columns, sheet.names[column]):
            sheet.bookkeeping.add(column)


def _drop_further_headings(sheet: Sheet) -> None:
    table = sheet.table
    is_heading = sheet.row_test(sheet.tool.further_headings)
    count = max((number for number, row in enumerate(table.rows[:2], 1) if is_heading(row)), default=0)
    if not count:
        return
    if not any(map(holds_json, table.rows[0])):
        sheet.wordings = dict(zip(table.columns, table.rows[0], strict=True))
    table.rows, table.lines = table.rows[count:], table.lines[count:]
