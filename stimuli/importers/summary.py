"""What an import does, in words and as a few rows."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from analysis.wording import counted, first_few
from stimuli.importers.pending import PendingImport, PendingRow
from stimuli.importers.testsets import is_canary
from stimuli.models import HUMAN_SCORES

ROWS_SHOWN = 5
ROWS_OF_A_PASSAGE = 2
JUDGEMENTS = (*HUMAN_SCORES, "ratings", "scores", "errors", "source_errors")
DESCRIPTIONS = ("passage", "languages", "document", "source", "reference", "system", "translation")
Row = dict[str, object]


class Summary(NamedTuple):
    lines: list[str]
    # Those that are scored or marked, if any are, so that a score on the wrong text shows.
    rows: list[Row]

    def table(self) -> tuple[list[str], list[list[object]]]:
        """Return the columns and the cells, without the columns that are empty."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        columns = [name for name in names if any(row.get(name) not in ("", None) for row in self.rows)]
        return columns, [[row.get(name) for name in columns] for row in self.rows]

    def row_lines(self) -> Iterator[str]:
        """Yield the rows as a command prints them."""
        for row in self.rows:
            text = " ".join(str(row.get("translation") or row["source"] or row["reference"]).split())
            about = ", ".join(str(row[name]) for name in ("passage", "languages", "system") if row.get(name))
            values = [
                f"{name} {value:.6g}" if isinstance(value, float) else f"{name} {value}"
                for name, value in row.items()
                if name not in DESCRIPTIONS and value not in ("", None)
            ]
            yield f"  {about}: “{text[:100]}{'…' if len(text) > 100 else ''}” {', '.join(values)}".rstrip()


def summarise(pending: PendingImport) -> Summary:
    passages: Counter[str] = Counter()
    translations: Counter[str] = Counter()
    scored = marked = empty = 0
    canaries: list[str] = []
    judged_rows: list[Row] = []
    first_rows: list[Row] = []
    for passage in pending.passages():
        given = [each for each in passage.translations.values() if each.given]
        if passage.given:
            passages[_status(passage)] += 1
            if passage.is_new and passage["key"].rpartition(":")[2] == "1" and is_canary(passage):
                canaries.append(passage["key"])
        for each in given:
            translations[_status(each)] += 1
            scored += "ratings" in each.given or any(
                each.given.get(name) is not None for name in HUMAN_SCORES
            )
            marked += bool(each.given.get("errors") or each.given.get("source_errors"))
            empty += each.is_new and "text" not in each.given
        if len(judged_rows) < ROWS_SHOWN:
            judged = [each for each in given if not each.given.keys().isdisjoint(JUDGEMENTS)]
            judged_rows += [_row(passage, each) for each in judged[:ROWS_OF_A_PASSAGE]]
        if len(first_rows) < ROWS_SHOWN:
            first_rows += [_row(passage, each) for each in given[:ROWS_OF_A_PASSAGE]]
            if passage.given and not given:
                first_rows.append(_row(passage, None))
    counts = [
        _count(rows, noun) for rows, noun in ((passages, "passage"), (translations, "translation")) if rows
    ]
    lines = [f"{' and '.join(counts) or 'Nothing'}."]
    if scored:
        lines.append(f"Human scores for {counted(scored, 'translation')}.")
    if marked:
        lines.append(f"Marked errors for {counted(marked, 'translation')}.")
    if empty:
        lines.append(f"{counted(empty, 'empty translation')}.")
    if canaries:
        lines.append(
            f"A marker line is kept, so that segments keep their numbers: passage {first_few(canaries)}."
        )
    lines += [f"Replaces the {name} of {number:,}." for name, number in pending.replaced.items() if number]
    return Summary(lines + pending.notes, (judged_rows or first_rows)[:ROWS_SHOWN])


def _status(row: PendingRow) -> str:
    if row.is_new:
        return "new"
    return "updated" if row.changes() else "unchanged"


def _count(rows: Counter[str], noun: str) -> str:
    if rows["new"] == rows.total():
        return counted(rows["new"], f"new {noun}")
    return f"{counted(rows.total(), noun)} ({rows['new']:,} new, {rows['updated']:,} updated)"


def _row(passage: PendingRow, translation: PendingRow | None) -> Row:
    languages = passage["source_language"], passage["target_language"]
    row: Row = {
        "passage": passage["key"],
        "languages": " to ".join(language or "?" for language in languages) if any(languages) else "",
        **{name: passage[name] for name in ("document", "source", "reference")},
    }
    if translation is None:
        return row
    penalties = translation["ratings"].get("mqm")
    scores = {
        **{name: translation[name] for name in HUMAN_SCORES},
        "mqm": fmean(penalties.values()) if penalties else None,
        **(translation["scores"] if "scores" in translation.given else {}),
    }
    return row | {
        "system": translation["system"],
        "translation": translation["text"],
        **{name: round(score, 4) if isinstance(score, float) else score for name, score in scores.items()},
        "label": translation["label"],
        "errors": _marked_words(translation),
    }


def _marked_words(translation: PendingRow) -> str:
    covered = (translation["text"][span["start"] : span["end"]] for span in translation["errors"])
    return first_few(list(dict.fromkeys(f"“{words[:40]}”" if words else "a gap" for words in covered)), 3)
