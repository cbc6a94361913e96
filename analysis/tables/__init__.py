"""The one reader and writer of tables. Importing it loads neither pandas nor Django."""

from analysis.tables.archives import Archive, is_archive, opened
from analysis.tables.files import File
from analysis.tables.formulas import guard, unguard
from analysis.tables.guesses import Guess, Reading, Setting
from analysis.tables.header import fold
from analysis.tables.numbers import is_missing, parse_number
from analysis.tables.reader import read_table
from analysis.tables.spool import Spool
from analysis.tables.table import Table
from analysis.tables.text import open_text, read_lines, read_text
from analysis.tables.writing.excel import write_xlsx
from analysis.tables.writing.output import output_file, output_folder
from analysis.tables.writing.writer import (
    BOM,
    csv_cell,
    csv_cells,
    csv_chunks,
    write_csv,
    write_csv_lines,
    write_frame,
)

__all__ = [
    "BOM", "Archive", "File", "Guess", "Reading", "Setting", "Spool", "Table", "csv_cell", "csv_cells",
    "csv_chunks", "fold", "guard", "is_archive", "is_missing", "open_text", "opened", "output_file",
    "output_folder", "parse_number", "read_lines", "read_table", "read_text", "unguard", "write_csv",
    "write_csv_lines", "write_frame", "write_xlsx",
]  # fmt: skip
