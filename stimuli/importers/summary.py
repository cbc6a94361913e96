"""What an import does, in words and as a few rows."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from analysis.wording import counted
from stimuli.importers.pending import PendingImport, PendingRow
from stimuli.models import HUMAN_SCORES


def _status(row: PendingRow) -> str:
    if row.is_new:
        return "new"
    return "updated" if row.changes() else "unchanged"


def _count(rows: Counter[str], noun: str) -> str:
    if rows["new"] == rows.total():
        return counted(rows["new"], f"new {noun}")
    return f"{counted(rows.total(), noun)} ({rows['new']:,} new, {rows['updated']:,} updated)"


def summary(pending: PendingImport) -> list[str]:
    passages: Counter[str] = Counter()
    translations: Counter[str] = Counter()
    scored = empty = 0
    for passage in pending.passages():
        if passage.given:
            passages[_status(passage)] += 1
        for each in passage.translations.values():
            if each.given:
                translations[_status(each)] += 1
                scored += any(each.given.get(name) is not None for name in HUMAN_SCORES)
                empty += each.is_new and "text" not in each.given
    counts = [
        _count(rows, noun) for rows, noun in ((passages, "passage"), (translations, "translation")) if rows
    ]
    lines = [f"{' and '.join(counts)}."]
    if scored:
        lines.append(f"Human scores for {counted(scored, 'translation')}.")
    if empty:
        lines.append(f"{counted(empty, 'empty translation')}.")
    lines += [f"Replaces the {name} of {number:,}." for name, number in pending.replaced.items() if number]
    return lines + pending.notes


def _touched(pending: PendingImport) -> Iterator[tuple[PendingRow, PendingRow | None]]:
    """Yield each translation that the files give, after its passage, and each given passage without one."""
    for passage in pending.passages():
        translations = [each for each in passage.translations.values() if each.given]
        for translation in translations:
            yield passage, translation
        if passage.given and not translations:
            yield passage, None


def first_rows(pending: PendingImport, count: int) -> tuple[list[str], list[list[object]]]:
    """Return the columns and rows of a preview, without the columns that are empty in it."""
    rows = []
    for passage, translation in islice(_touched(pending), count):
        row: dict[str, object] = {
            "passage": passage["key"],
            **{name: passage[name] for name in ("document", "source", "reference")},
        }
        for name in ("system", "text", "label", *HUMAN_SCORES):
            row["translation" if name == "text" else name] = translation[name] if translation else None
        rows.append(row)
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] not in ("", None) for row in rows)]
    return columns, [[row[name] for name in columns] for row in rows]
