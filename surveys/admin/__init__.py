"""Importing a module here adds its pages to admin."""

from surveys.admin import (
    data,
    groups,
    items,
    overview,
    pages,
    participants,
    pay,
    people,
    plan,
    plugins,
    publishing,
    questionnaires,
    recruit,
    rehearsal,
    results,
    stimuli,
    studies,
    team,
    viewer,
    watch,
)
