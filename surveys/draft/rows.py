"""Finding and ordering the rows of a draft."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from django.db.models import Manager, Max, Model, QuerySet

from analysis.errors import InputError
from surveys.models import Study
from surveys.models.fields import Ordered

# Nearest first, as a run has a block as well as its group.
PARENTS = ("study", "group", "item", "stage", "block")

Row = TypeVar("Row", bound=Model)


class Parent(NamedTuple):
    """The foreign key from a row to the row that it is part of."""

    name: str
    related_model: type[Model]


def parent_of(model: type[Model]) -> Parent:
    relations = {
        field.name: field.related_model
        for field in model._meta.concrete_fields
        if isinstance(field.related_model, type)
    }
    return next(Parent(name, relations[name]) for name in PARENTS if name in relations)


def path_to_study(model: type[Model]) -> str:
    """Return the lookup from a model to its study, such as `stage__block__study`."""
    parent = parent_of(model)
    return "study" if parent.name == "study" else f"{parent.name}__{path_to_study(parent.related_model)}"


def rows_of(study: Study, model: type[Row]) -> QuerySet[Row]:
    return model._default_manager.filter(**{path_to_study(model): study})


def siblings_of(row: Row) -> QuerySet[Row]:
    """Return the rows of the same parent, this one included."""
    parent = parent_of(type(row)).name
    return type(row)._default_manager.filter(**{parent: getattr(row, parent)})


def next_order(rows: QuerySet[Row] | Manager[Row]) -> int:
    """Return the `order` that puts a new row after these."""
    return rows.aggregate(last=Max("order", default=-1))["last"] + 1


def reorder(study: Study, model: type[Ordered], ids: Sequence[int]) -> None:
    """Put rows in the order of `ids`, which must list all the rows of one parent."""
    first = rows_of(study, model).filter(pk__in=ids[:1]).first()
    rows = {row.pk: row for row in siblings_of(first)} if first else {}
    if not rows or sorted(ids) != sorted(rows):
        raise InputError("The list has changed since this page was opened, so its order was left as it is.")
    moved = [rows[pk] for order, pk in enumerate(ids) if rows[pk].order != order]
    for order, pk in enumerate(ids):
        rows[pk].order = order
    model._default_manager.bulk_update(moved, ["order"])
