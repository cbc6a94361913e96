"""What an import does, in words and as a few rows."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from analysis.wording import counted
from stimuli.importers.draft import Draft, Entry
from stimuli.models import HUMAN_SCORES


def _count(entries: list[Entry], noun: str) -> str:
    new = sum(entry.is_new for entry in entries)
    changed = sum(not entry.is_new and bool(entry.changes()) for entry in entries)
    if new == len(entries):
        return counted(new, f"new {noun}")
    return f"{counted(len(entries), noun)} ({new:,} new, {changed:,} updated)"


def summary(draft: Draft) -> list[str]:
    passages = [passage for passage in draft.passages.values() if passage.given]
    translations = [translation for _, translation in draft.pairs() if translation.given]
    counts = [
        _count(entries, noun)
        for entries, noun in ((passages, "passage"), (translations, "translation"))
        if entries
    ]
    lines = [f"{' and '.join(counts)}."]
    if scored := sum(any(each.given.get(name) is not None for name in HUMAN_SCORES) for each in translations):
        lines.append(f"Human scores for {counted(scored, 'translation')}.")
    if empty := sum(each.is_new and not each["text"] for each in translations):
        lines.append(f"{counted(empty, 'empty translation')}.")
    lines += [f"Replaces the {name} of {number:,}." for name, number in draft.replaced.items() if number]
    return lines + draft.notes


def first_rows(draft: Draft, count: int) -> tuple[list[str], list[list[Any]]]:
    touched: Iterator[tuple[Entry, Any]] = (
        (passage, translation)
        for passage in draft.passages.values()
        for translation in [each for each in passage.translations.values() if each.given] or (None,)
        if passage.given or translation
    )
    rows = []
    for passage, translation in islice(touched, count):
        row = {
            "passage": passage["key"],
            **{name: passage[name] for name in ("document", "source", "reference")},
        }
        for name in ("system", "text", "label", *HUMAN_SCORES):
            row["translation" if name == "text" else name] = translation[name] if translation else None
        rows.append(row)
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] not in ("", None) for row in rows)]
    return columns, [[row[name] for name in columns] for row in rows]
