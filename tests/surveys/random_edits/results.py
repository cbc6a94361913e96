"""A report's numbers, beside what people chose."""

from collections import Counter, defaultdict
from math import nan
from statistics import fmean

import pytest

from tests.surveys.random_edits.history import compares
from tests.surveys.random_edits.model import PLANNED_OPTION, Place


def check_report(report, history):
    _check_scores(report, history)
    _check_means(report, history)
    _check_counts(report, history)
    assert all(departure.startswith("A right answer was corrected") for departure in report.departures)


def _mean(values):
    return fmean(values) if values else nan


def _pooled_codes(history, person, places):
    """The newest codes of the options that the person chose, where those remain."""
    codes = [history.newest(place).code_of.get(person.chose[place][0]) for place in places]
    return [code for code in codes if code is not None]


def _check_scores(report, history):
    rows = report.scores.set_index("participant").to_dict("index")
    assert rows.keys() == {person.code for person in history.pooled}
    for person in history.pooled:
        ratings = [place for place in person.chose if place.question == "trust"]
        marks = [100 * person.is_right(place) for place in person.chose if place.question == "gist"]
        tools = person.chose.get(Place("tools"))
        expected = {
            "group": history.names()[person.group],
            "status": "complete" if person.finished else "incomplete",
            "analyzed": person.is_analyzed,
            "level": _mean(_pooled_codes(history, person, ratings)),
            "opening": _mean(_pooled_codes(history, person, ratings[:1])),
            "friends": int(PLANNED_OPTION in tools) if tools else nan,
            "marks": _mean(marks),
        }
        assert rows[person.code] == pytest.approx(expected, nan_ok=True)


def _analyzed_answers(history):
    """Yield each with the question, item and group under which the report has it."""
    names = history.names()
    for person in history.pooled:
        for place in person.chose if person.is_analyzed else ():
            yield (names[place.question], names[place.item], names[person.group]), person, place


def _check_means(report, history):
    codes = defaultdict(list)
    for cell, person, place in _analyzed_answers(history):
        if history.newest(place).kind == "scale":
            codes[cell] += _pooled_codes(history, person, [place])
    rows = report.descriptives.set_index(["question", "item", "group"]).to_dict("index")
    for cell, values in codes.items():
        assert (rows[cell]["n"], rows[cell]["mean"]) == pytest.approx(
            (len(values), _mean(values)), nan_ok=True
        )


def _check_counts(report, history):
    rows = report.distributions.set_index(["question", "item", "group", "code"]).to_dict("index")
    drafts = [version.draft for version in history.versions]
    reworded = {place.question for draft in drafts for place in draft.of("wording") if draft[place].options}
    counts = Counter()
    for cell, person, place in _analyzed_answers(history):
        asked, newest = person.asked[place], history.newest(place)
        picked = person.chose[place][: 1 if asked.kind == "ranking" else None]
        for option in newest.options if compares(asked, newest) else ():
            at = (*cell, newest.code_of[option.id])
            counts[at] += option.id in picked
            # Where items' labels differ, the report has only their number.
            assert place.question in reworded or rows[at]["label"] == option.label
    assert {at: rows[at]["count"] for at in counts} == dict(counts)
