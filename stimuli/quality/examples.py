"""The rows that a quality model learns from."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from analysis.errors import InputError
from analysis.tables import Table, fold, read_table
from stimuli.importers.pending import tidy
from stimuli.importers.tables.fields import FIELDS
from stimuli.importers.tables.guessing import filled_fields, known_names, match_stimuli
from stimuli.importers.tables.ratings import read_scores
from stimuli.quality.scale import ScoreScale
from workspace.matching import ColumnMap, parse_choices

FEWEST_ROWS = 20
MOST_ROWS = 100_000
TARGET_NAMES = ("da", "quality", "qe", "fuzzy_match", "fuzzy", "match", "target", "label", "hter")
ERROR_RATES = ("hter", "ter")


@dataclass
class Examples:
    file: str
    pairs: list[tuple[str, str]]
    targets: list[float]  # from 0 to 100, where 100 is best
    columns: dict[str, str]
    scale: ScoreScale
    skipped: int

    def __str__(self) -> str:
        columns = ", ".join(f"{field} from “{name}”" for field, name in self.columns.items())
        skipped = f" Left out, with a text or the score missing: {self.skipped:,}." if self.skipped else ""
        return (
            f"{self.file}: {len(self.pairs):,} rows; {columns}, "
            f"where {self.scale.worst:g} counts as 0 and {self.scale.best:g} as 100.{skipped}"
        )


def read_examples(
    path: Path | str, options: list[str], target: str = "", scale: ScoreScale | None = None
) -> Examples:
    chosen = parse_choices(options, FIELDS)
    if target:
        chosen["adequacy"] = [target]
    table = read_table(path, known_names(chosen))
    mapping = filled_fields(match_stimuli(table, chosen))
    source, translation = (_text_column(table, mapping, field) for field in ("source", "translation"))
    scored = _target_columns(table, mapping, chosen)
    in_percent = _drop_percent_signs(table, scored)
    texts = (map(tidy, table.column(name)) for name in (source, translation))
    rows = zip(*texts, _means(table, scored), strict=True)
    usable = [
        ((first, second), value) for first, second, value in rows if first and second and value is not None
    ]
    if not FEWEST_ROWS <= len(usable) <= MOST_ROWS:
        raise InputError(
            f"Training takes {FEWEST_ROWS} to {MOST_ROWS:,} rows with a source, a translation and a score, "
            f"and {table.name} has {len(usable):,}."
        )
    pairs, values = map(list, zip(*usable, strict=True))
    name = ", ".join(scored)
    if min(values) == max(values):
        raise InputError(f"{table.name}: “{name}” is the same in every row, so there is nothing to learn.")
    scale = scale or ScoreScale.of(
        [0, 100] if in_percent else values, lower_is_better=fold(name) in ERROR_RATES
    )
    columns = {"source": source, "translation": translation, "target": name}
    return Examples(
        table.name, pairs, list(map(scale.percent, values)), columns, scale, len(table.rows) - len(usable)
    )


def _text_column(table: Table, mapping: ColumnMap, field: str) -> str:
    found = mapping.get(field, [])
    if len(found) != 1:
        raise InputError(
            f"Name the column of {table.name} that holds the {field}: --map {field}=COLUMN. "
            f"{table.contents()}"
        )
    return found[0]


def _target_columns(table: Table, mapping: ColumnMap, chosen: ColumnMap) -> list[str]:
    """What the user mapped, or else raw human scores, which already read as 0 to 100, before z-scores."""
    fields = ("adequacy", "adequacy_z", "fluency", "fluency_z", "score")
    texts = mapping["source"] + mapping["translation"]
    named = [[column] for column in map(table.find, TARGET_NAMES) if column and column not in texts]
    candidates = [
        *(mapping.get(field) for field in fields if field in chosen),
        *(mapping.get(field) for field in fields[:-1]),
        *named,
    ]
    found = next(filter(None, candidates), None)
    if not found:
        raise InputError(
            f"Name the column of {table.name} that holds the score to learn: --target COLUMN. "
            f"{table.contents()}"
        )
    return found


def _drop_percent_signs(table: Table, columns: list[str]) -> bool:
    """Translation memories write a match as 86%. True if there was such a sign."""
    places, before = set(map(table.columns.index, columns)), table.rows
    table.rows = [
        tuple(
            cell.rstrip().removesuffix("%") if i in places and "%" in cell else cell
            for i, cell in enumerate(row)
        )
        for row in before
    ]
    return table.rows != before


def _means(table: Table, columns: list[str]) -> list[float | None]:
    unknown = [""] * len(table.rows)
    rows = read_scores(table, columns, raters=unknown, pairs=unknown)
    return [fmean(scores.values()) if scores else None for scores in rows]
