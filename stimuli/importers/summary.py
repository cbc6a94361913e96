"""What an import does, in words and as a few rows."""

from collections.abc import Iterator
from itertools import islice

from analysis.wording import counted
from stimuli.importers.pending import PendingImport, PendingRow
from stimuli.models import HUMAN_SCORES


def _count(rows: list[PendingRow], noun: str) -> str:
    new = sum(row.is_new for row in rows)
    changed = sum(not row.is_new and bool(row.changes()) for row in rows)
    if new == len(rows):
        return counted(new, f"new {noun}")
    return f"{counted(len(rows), noun)} ({new:,} new, {changed:,} updated)"


def summary(pending: PendingImport) -> list[str]:
    passages = [passage for passage in pending.passages.values() if passage.given]
    translations = [translation for _, translation in pending.pairs() if translation.given]
    counts = [
        _count(rows, noun) for rows, noun in ((passages, "passage"), (translations, "translation")) if rows
    ]
    lines = [f"{' and '.join(counts)}."]
    if scored := sum(any(each.given.get(name) is not None for name in HUMAN_SCORES) for each in translations):
        lines.append(f"Human scores for {counted(scored, 'translation')}.")
    if empty := sum(each.is_new and not each["text"] for each in translations):
        lines.append(f"{counted(empty, 'empty translation')}.")
    lines += [f"Replaces the {name} of {number:,}." for name, number in pending.replaced.items() if number]
    return lines + pending.notes


def _touched(pending: PendingImport) -> Iterator[tuple[PendingRow, PendingRow | None]]:
    """Yield each translation that the files give, after its passage, and each given passage without one."""
    for passage in pending.passages.values():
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
