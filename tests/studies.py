"""Studies for tests, written as the study files that researchers write."""

import textwrap

from surveys.review.checks import review
from surveys.review.publishing import publish
from surveys.studyfile.loading import load, read_study_file
from surveys.studyfile.yamltext import parse

EVERY_KIND = """
    format: 1
    slug: every-kind
    title: Every kind
    consent: Please agree.
    debrief: Now you know.
    blocks:
      - key: only
        stages:
          - key: first
            questions:
              - {key: mood, kind: scale, text: Mood?, options: [Low, Middling, High], codes: [-1, 0, 1]}
              - {key: pet, kind: choice, text: Pet?, options: [No, None, 007]}
              - {key: tools, kind: multiple, text: Tools?, options: [App, "Paper, bound", Friend]}
              - {key: sure, kind: slider, text: Sure?, minimum: 0, maximum: 100, low_label: No}
          - key: second
            questions:
              - {key: age, kind: number, text: Age?, minimum: 18, maximum: 120}
              - {key: remark, kind: text, text: Remarks?, required: false, long_answer: true}
              - {key: liking, kind: ranking, text: Rank these., options: [Tea, Coffee, Water]}
"""


def draft(text, **settings):
    return load({**parse(textwrap.dedent(text), "test.yaml"), **settings}, replace=True)


def published(text, **settings):
    study = draft(text, **settings)
    publish(study, pool=True)
    return study


def example(name="trust-survey", **settings):
    study = load({**read_study_file(name), **settings}, replace=True)
    publish(study)
    return study


def faults(study):
    return " ".join(error.message for error in review(study).errors)
