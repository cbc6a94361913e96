"""The rows that a quality model learns from."""

from dataclasses import dataclass
from statistics import fmean

from analysis.errors import InputError
from analysis.tables import Table, fold, read_table
from analysis.tables.files import Source
from stimuli.importers.pending import tidy
from stimuli.importers.tables.fields import FIELDS
from stimuli.importers.tables.guessing import filled_fields, known_names, match_stimuli
from stimuli.importers.tables.ratings import score_reader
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
    file: Source, options: list[str], target: str = "", scale: ScoreScale | None = None
) -> Examples:
    chosen = parse_choices(options, FIELDS)
    if target:
        chosen["adequacy"] = [target]
    table = read_table(file, known_names(chosen))
    mapping = filled_fields(match_stimuli(table, chosen))
    source, translation = (_text_column(table, mapping, field) for field in ("source", "translation"))
    scored = _target_columns(table, mapping, chosen)
    in_percent = _drop_percent_signs(table, scored)
    sources, translations = map(tidy, table.column(source)), map(tidy, table.column(translation))
    pairs, values = [], []
    for source_text, text, value in zip(sources, translations, _means(table, scored), strict=True):
        if source_text and text and value is not None:
            pairs.append((source_text, text))
            values.append(value)
    if not FEWEST_ROWS <= len(pairs) <= MOST_ROWS:
        raise InputError(
            f"Training takes {FEWEST_ROWS} to {MOST_ROWS:,} rows with a source, a translation and a score, "
            f"and {table.name} has {len(pairs):,}."
        )
    name = ", ".join(scored)
    if min(values) == max(values):
        raise InputError(f"{table.name}: “{name}” is the same in every row, so there is nothing to learn.")
    if scale is None:
        covered = [0, 100] if in_percent else values
        scale = ScoreScale.of(covered, lower_is_better=fold(name) in ERROR_RATES)
    targets = [scale.percent(value) for value in values]
    columns = {"source": source, "translation": translation, "target": name}
    return Examples(table.name, pairs, targets, columns, scale, skipped=len(table.rows) - len(pairs))


def _text_column(table: Table, mapping: ColumnMap, field: str) -> str:
    found = mapping.get(field, [])
    if len(found) != 1:
        raise InputError(
            f"Name the column of {table.name} that holds the {field}: --map {field}=COLUMN. "
            f"{table.contents()}"
        )
    return found[0]


def _target_columns(table: Table, mapping: ColumnMap, chosen: ColumnMap) -> list[str]:
    """Return the columns of the score to learn: those chosen, or human scores, or one of TARGET_NAMES."""
    # Raw scores come before z-scores, since they already read as 0 to 100.
    human = ["adequacy", "adequacy_z", "fluency", "fluency_z"]
    asked_for = [field for field in (*human, "score") if field in chosen]
    for field in asked_for + human:
        if mapping.get(field):
            return mapping[field]
    texts = mapping["source"] + mapping["translation"]
    for name in TARGET_NAMES:
        column = table.find(name)
        if column and column not in texts:
            return [column]
    raise InputError(
        f"Name the column of {table.name} that holds the score to learn: --target COLUMN. {table.contents()}"
    )


def _drop_percent_signs(table: Table, columns: list[str]) -> bool:
    """Turn 86% into 86 in these columns, and return whether there was such a sign."""
    places = {table.columns.index(column) for column in columns}
    rows = []
    for row in table.rows:
        cells = list(row)
        for place in places:
            if "%" in cells[place]:
                cells[place] = cells[place].rstrip().removesuffix("%")
        rows.append(tuple(cells))
    changed = rows != table.rows
    table.rows = rows
    return changed


def _means(table: Table, columns: list[str]) -> list[float | None]:
    """Return each row's mean over these columns, or None where it has no score."""
    unknown = [""] * len(table.rows)
    rows = map(score_reader(table, columns, raters=unknown, pairs=unknown), range(len(table.rows)))
    return [fmean(scores.values()) if scores else None for scores in rows]
