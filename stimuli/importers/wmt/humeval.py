"""WMT's human evaluation since 2025: a JSON object for each segment, with all its systems and raters."""

from collections.abc import Iterator

import msgspec

from analysis.errors import InputError
from analysis.tables import Spool, Table
from analysis.tables.files import check_shape
from analysis.tables.table import Cells

KEYS = {"doc_id", "src_text", "tgt_text"}
# The parts of a doc_id, in order.
ID_PARTS = ("languages", "passage_attribute_domain", "document", "position")
COLUMNS = (
    "passage",
    *ID_PARTS,
    "source",
    "reference",
    "system",
    "translation",
    "rater",
    "adequacy",
    "errors",
)
REFERENCE = "refA"


class Annotation(msgspec.Struct):
    annotator: str = ""
    score: float | None = None
    errors: msgspec.Raw = msgspec.Raw()


def is_humeval(table: Table) -> bool:
    if not KEYS.issubset(table.columns) or not table.rows:
        return False
    return table.rows[0][table.columns.index("tgt_text")].startswith("{")


def one_row_for_each_rating(table: Table) -> Table:
    """Return it as an ordinary table. A translation that nobody rated has one row, with no rater."""
    rows, lines = Spool(Cells), []
    for line, cells in table.records():
        try:
            for row in _rows(cells):
                rows.append(row)
                lines.append(line)
                check_shape(table.name, len(lines), len(COLUMNS))
        except msgspec.DecodeError as error:
            cause = str(error).replace("`", "")
            raise InputError(
                f"{table.place(line)}: expected each system's text and its list of ratings ({cause})."
            ) from error
    return Table(table.name, list(COLUMNS), rows, lines, table.reading)


def _rows(cells: dict[str, str]) -> Iterator[Cells]:
    texts = msgspec.json.decode(cells["tgt_text"], type=dict[str, str | None])
    ratings = msgspec.json.decode(cells.get("scores") or "{}", type=dict[str, list[Annotation]])
    parts = cells["doc_id"].split("_#_")
    if len(parts) != len(ID_PARTS):
        parts = [""] * len(ID_PARTS)
    passage = cells["doc_id"], *parts, cells["src_text"], texts.get(REFERENCE) or ""
    for system in {**texts, **ratings}:
        for rating in ratings.get(system) or [Annotation()]:
            score = "" if rating.score is None else f"{rating.score:g}"
            yield (
                *passage,
                system,
                texts.get(system) or "",
                rating.annotator,
                score,
                bytes(rating.errors).decode(),
            )
