"""A file of responses with one header, whatever wrote it. Qualtrics' own layouts are undone here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.tables import Table, fold, read_table
from analysis.tables.files import Source
from analysis.tables.header import letters_of

# What Qualtrics adds to every export. These columns hold no answers, and some identify people.
QUALTRICS_COLUMNS = {
    letters_of(name)
    for name in (
        *("StartDate", "EndDate", "RecordedDate", "Duration (in seconds)", "Status", "Progress", "Finished"),
        *("ResponseId", "ResponseSet", "IPAddress", "DistributionChannel", "UserLanguage"),
        *("RecipientLastName", "RecipientFirstName", "RecipientEmail", "EmailAddress", "ExternalReference"),
        *("ExternalDataReference", "LocationLatitude", "LocationLongitude", "LocationAccuracy"),
    )
}
# Its Status column, as labels and as codes.
QUALTRICS_PREVIEWS = {"survey_preview", "offline_preview", "offline_survey_preview", "1", "9", "17"}
QUALTRICS_GENERATED = {"survey_test", "synthetic", "2", "256"}


@dataclass
class Sheet:
    table: Table
    # Columns that the other tool added itself.
    bookkeeping: set[str] = field(default_factory=set)
    # The question above each column, where the file has it.
    captions: dict[str, str] = field(default_factory=dict)
    # Later columns of a repeated name are numbered: "age", "age (2)".
    repeated: set[str] = field(default_factory=set)
    generated_lines: set[int] = field(default_factory=set)
    previews: int = 0


def read_sheet(source: Source, names: Iterable[str]) -> Sheet:
    # Qualtrics' names must not be looked for: its older layout has them in the second row.
    expect = [name for name in names if letters_of(name) not in QUALTRICS_COLUMNS]
    sheet = Sheet(read_table(source, expect, repeated_names=True))
    table = sheet.table
    _name_legacy_columns(sheet)
    seen: Counter[str] = Counter()
    for index, name in enumerate(table.columns):
        seen[name] += 1
        if seen[name] > 1:
            sheet.repeated.add(name)
            table.columns[index] = f"{name} ({seen[name]})"
    if {"responseid", "finished"} <= set(map(letters_of, table.columns)):
        sheet.bookkeeping |= {name for name in table.columns if letters_of(name) in QUALTRICS_COLUMNS}
        _drop_extra_headers(sheet)
        _sort_out_test_runs(sheet)
    return sheet


def _name_legacy_columns(sheet: Sheet) -> None:
    table = sheet.table
    if table.rows and (fold(table.columns[0]), fold(table.rows[0][0])) == ("v1", "responseid"):
        for index, caption in enumerate(table.rows[0]):
            if fold(table.columns[index]) == f"v{index + 1}":
                table.columns[index] = caption.strip()
                sheet.bookkeeping.add(caption.strip())


def _drop_extra_headers(sheet: Sheet) -> None:
    table = sheet.table
    finished = table.column(next(name for name in table.columns if letters_of(name) == "finished"))
    top = [fold(cell) for cell in finished[:2]]
    headers = [number for number, cell in enumerate(top, 1) if cell == "finished" or "importid" in cell]
    count = max(headers, default=0)
    if count and "importid" not in top[0]:
        sheet.captions = dict(zip(table.columns, table.rows[0], strict=True))
    table.rows, table.lines = table.rows[count:], table.lines[count:]


def _sort_out_test_runs(sheet: Sheet) -> None:
    table = sheet.table
    if not table.find("Status"):
        return
    kinds = [fold(cell).removesuffix(".0") for cell in table.column("Status")]
    kinds_by_line = dict(zip(table.lines, kinds, strict=True))
    sheet.generated_lines = {line for line, kind in kinds_by_line.items() if kind in QUALTRICS_GENERATED}
    kept = [index for index, kind in enumerate(kinds) if kind not in QUALTRICS_PREVIEWS]
    sheet.previews = len(kinds) - len(kept)
    table.rows, table.lines = [table.rows[i] for i in kept], [table.lines[i] for i in kept]
