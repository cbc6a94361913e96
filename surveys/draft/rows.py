"""Finding and ordering the rows of a draft."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max, Model, QuerySet

from analysis.errors import InputError
from surveys.models import Study

# Nearest first, as a run has a block as well as its group.
PARENTS = ("study", "group", "item", "stage", "block")


def parent_of(model: type[Model]) -> Any:
    relations = {field.name: field for field in model._meta.concrete_fields if field.is_relation}
    return next(relations[name] for name in PARENTS if name in relations)


def path_to_study(model: type[Model]) -> str:
    parent = parent_of(model)
    return "study" if parent.name == "study" else f"{parent.name}__{path_to_study(parent.related_model)}"


def rows_of(study: Study, model: type[Model]) -> QuerySet[Any]:
    return model._default_manager.filter(**{path_to_study(model): study})


def siblings_of(row: Model) -> QuerySet[Any]:
    """The rows of the same parent, this one included."""
    parent = parent_of(type(row)).name
    return type(row)._default_manager.filter(**{parent: getattr(row, parent)})


def next_order(rows: Any) -> int:
    return rows.aggregate(last=Max("order", default=-1))["last"] + 1


def reorder(study: Study, model: type[Model], ids: Sequence[int]) -> None:
    first = rows_of(study, model).filter(pk__in=ids[:1]).first()
    rows = {row.pk: row for row in siblings_of(first)} if first else {}
    if not rows or sorted(ids) != sorted(rows):
        raise InputError("The list has changed since this page was opened, so its order was left as it is.")
    moved = [pk for order, pk in enumerate(ids) if rows[pk].order != order]
    for order, pk in enumerate(ids):
        rows[pk].order = order
    model._default_manager.bulk_update([rows[pk] for pk in moved], ["order"])
