"""Importing a module here adds its pages to admin."""

from surveys.admin import (
    data,
    groups,
    items,
    overview,
    pages,
    people,
    plan,
    publishing,
    questionnaires,
    rehearsal,
    results,
    studies,
)
