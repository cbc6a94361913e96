"""A task's outputs name a kind of question, from which they get their level."""

import pytest

from surveys.review.checks import review
from surveys.tasks import Output, TaskKind, task_kinds
from tests.studies import draft, faults

pytestmark = pytest.mark.django_db
STUDY = """
    format: 1
    slug: outputs
    title: Outputs
    blocks:
      - {key: main, stages: [{key: one, tasks: [{kind: fixed}]}], items: [{key: a, passage: p}]}
    stimuli: {passages: [{key: p}]}
"""


def study_with(monkeypatch, *outputs):
    class Fixed(TaskKind):
        title = description = "Fixed"

        def outputs(self, data):
            return outputs

    monkeypatch.setitem(task_kinds(), "fixed", Fixed())
    return draft(STUDY)


def test_each_documented_kind_has_its_level(monkeypatch):
    two, three = {0: "No", 1: "Yes"}, {1: "A", 2: "B", 3: "C"}
    kinds = [("number", {}), ("choice", two), ("choice", three), ("scale", two), ("text", {})]
    study = study_with(monkeypatch, *(Output(f"o{n}", "It.", *kind) for n, kind in enumerate(kinds)))
    levels = [question.level for question in review(study).design.pages[0].questions]
    assert levels == ["interval", "binary", "nominal", "ordinal", "text"]


@pytest.mark.parametrize("kind", ["nmber", "ranking"])
def test_any_other_kind_stops_publishing(monkeypatch, kind):
    found = faults(study_with(monkeypatch, Output("guess", "It.", kind)))
    assert f"the unknown kind “{kind}”: use one of number, choice, scale, text." in found
