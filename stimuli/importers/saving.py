"""Saving an import all or nothing, without holding SQLite's one write lock for long.

What is new or changed goes into a hidden collection, in batches that each commit alone. One short
transaction then reveals it under its name, or merges it into the collection that it extends.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from analysis.batching import batches
from analysis.errors import InputError
from stimuli.importers.pending import PASSAGE, TRANSLATION, PendingImport, PendingRow
from stimuli.models import Collection, Passage, Translation
from workspace.bulk import column_of, insert_rows

ABANDONED_AFTER = timedelta(hours=6)
PASSAGES, TRANSLATIONS = Passage._meta.db_table, Translation._meta.db_table
# Each passage to write, with those of its translations that are new or changed.
Staged = list[tuple[PendingRow, list[PendingRow]]]


def save(pending: PendingImport, progress: Callable[[int], object] = lambda passages: None) -> Collection:
    for abandoned in Collection._base_manager.filter(staged_at__lt=timezone.now() - ABANDONED_AFTER):
        _discard(abandoned)
    collection, staged = pending.collection, _staged(pending)
    staging = Collection.objects.create(name=uuid.uuid4().hex, staged_at=timezone.now())
    try:
        _write(staging, staged, progress)
        if collection.pk:
            _merge(staging, collection, staged)
        else:
            collection.pk = staging.pk
            collection.save(force_update=True)
    except IntegrityError as error:
        raise InputError(
            f"“{collection}” changed during the import, so nothing was imported. Try again."
        ) from error
    finally:
        if Collection._base_manager.filter(pk=staging.pk).exclude(staged_at=None).exists():
            _discard(staging)
    return collection


def _staged(pending: PendingImport) -> Staged:
    staged = []
    for passage in pending.passages.values():
        translations = [each for each in passage.translations.values() if each.is_new or each.changes()]
        for translation in translations:
            if not translation.is_new and "label" in translation.changes():
                translation.given["confirmed"] = None  # what raters checked was the old label
        if translations or passage.is_new or passage.changes():
            staged.append((passage, translations))
    return staged


def _values(row: PendingRow) -> Iterable[object]:
    """Return the values to store, in the order of PASSAGE or TRANSLATION."""
    if row.is_new:
        return {**row.stored, **row.given}.values()
    return [row[name] for name in row.stored]


def _write(staging: Collection, staged: Staged, progress: Callable[[int], object]) -> None:
    last = 0
    for batch in batches(staged):
        insert_rows(Passage, ["collection", *PASSAGE], [(staging.pk, *_values(each)) for each, _ in batch])
        ids = dict(staging.passages.filter(pk__gt=last).values_list("key", "pk"))
        last = max(ids.values())
        rows = [
            (ids[passage["key"]], *_values(each)) for passage, translations in batch for each in translations
        ]
        insert_rows(Translation, ["passage", *TRANSLATION], rows)
        progress(len(batch))


def _changed_columns(model: type[Passage | Translation], rows: list[PendingRow]) -> list[str]:
    fields = {name for row in rows if not row.is_new for name in row.changes()}
    return [column_of(model, name) for name in sorted(fields)]


def _update(table: str, columns: list[str], selection: str) -> str:
    """`selection` gives the new values, and in `target` the row that takes them."""
    assignments = ", ".join(f"{column} = found.{column}" for column in columns)
    # The limit makes SQLite run the selection first. Folded into the update, it takes quadratic time.
    found = f"({selection} LIMIT {2**62}) AS found"
    return f"UPDATE {table} SET {assignments} FROM {found} WHERE {table}.id = found.target"


def _merge_steps(
    staging: Collection, collection: Collection, staged: Staged
) -> Iterator[tuple[str, int | None]]:
    """Statements, with the number of rows that each must move. Counterparts share a key, and a system."""
    # CROSS JOIN fixes SQLite's order of joining.
    twins = f"{PASSAGES} staged CROSS JOIN {PASSAGES} kept"
    same = f"staged.collection_id = {staging.pk} AND kept.collection_id = {collection.pk}"
    same += " AND kept.key = staged.key"
    fresh = f"{twins} CROSS JOIN {TRANSLATIONS} fresh"
    same_system = "earlier.passage_id = kept.id AND earlier.system = fresh.system"
    of_kept = [each for passage, translations in staged if not passage.is_new for each in translations]
    if columns := _changed_columns(Passage, [passage for passage, _ in staged]):
        values = ", ".join(f"staged.{column}" for column in columns)
        yield (
            _update(PASSAGES, columns, f"SELECT kept.id AS target, {values} FROM {twins} WHERE {same}"),
            None,
        )
    if columns := _changed_columns(Translation, of_kept):
        values = ", ".join(f"fresh.{column}" for column in columns)
        selection = f"""SELECT earlier.id AS target, {values} FROM {fresh} CROSS JOIN {TRANSLATIONS} earlier
            WHERE {same} AND fresh.passage_id = staged.id AND {same_system}"""
        yield _update(TRANSLATIONS, columns, selection), None
    if added := sum(each.is_new for each in of_kept):
        selection = f"""SELECT fresh.id AS target, kept.id AS passage_id FROM {fresh}
            WHERE {same} AND fresh.passage_id = staged.id
            AND NOT EXISTS (SELECT 1 FROM {TRANSLATIONS} earlier WHERE {same_system})"""
        yield _update(TRANSLATIONS, ["passage_id"], selection), added
    if added := sum(passage.is_new for passage, _ in staged):
        sql = f"""UPDATE {PASSAGES} AS staged SET collection_id = {collection.pk}
            WHERE collection_id = {staging.pk} AND NOT EXISTS (SELECT 1 FROM {PASSAGES} kept WHERE {same})"""
        yield sql, added


def _merge(staging: Collection, collection: Collection, staged: Staged) -> None:
    steps = list(_merge_steps(staging, collection, staged))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(staged) > 1000:
            cursor.execute(f"ANALYZE {PASSAGES}, {TRANSLATIONS}")  # or the planner expects no staged rows
        with transaction.atomic():
            # Saving first locks the collection's row, so two imports take turns.
            collection.save(update_fields=["provenance", "licence"])
            for sql, expected in steps:
                cursor.execute(sql)
                if expected not in (None, cursor.rowcount):
                    raise IntegrityError("another import got there first")


def _discard(staging: Collection) -> None:
    with connection.cursor() as cursor:
        for ids in batches(list(staging.passages.values_list("pk", flat=True))):
            listed = ", ".join(map(str, ids))
            cursor.execute(f"DELETE FROM {TRANSLATIONS} WHERE passage_id IN ({listed})")
            cursor.execute(f"DELETE FROM {PASSAGES} WHERE id IN ({listed})")
    staging.delete()
