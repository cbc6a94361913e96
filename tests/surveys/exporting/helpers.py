import csv
import io
import tempfile
from pathlib import Path

from analysis.tables import File
from surveys.exporting.bundle import export
from surveys.importing.choices import ImportChoices
from surveys.importing.responses import check_responses
from surveys.review.intake import store_import
from tests.rig import ROOT

PILOT = ROOT / "tests" / "data" / "pilot.csv"

# Two conditions that word and key one question differently, shuffled items, a follow-up and a bonus.
TWO_GROUPS = """
    format: 1
    slug: two-groups
    title: Two groups
    consent: Please agree.
    starting_bonus: 1
    conditions: [{key: plain}, {key: rough}]
    blocks:
      - key: before
        stages:
          - key: use
            questions:
              - {key: uses, kind: choice, text: Do you use it?, options: ["Yes", "No"], codes: [1, 0]}
          - key: more
            questions:
              - {key: often, kind: number, text: How often?, shown_if_question: uses, shown_if_answers: [1],
                 bonus_per_point: 0.25}
      - key: reading
        shuffle_items: true
        stages:
          - key: read
            show_translation: true
            questions:
              - {key: gist, kind: choice, text: About what?, options: [Rain, Sun], answer_key: [1],
                 shuffle_options: true}
          - key: rate
            questions:
              - {key: trust, kind: scale, text: Trust it?, options: [Little, Some, Much]}
        items:
          - {key: a, passage: one, translation: good}
          - key: b
            passage: two
            variants: [{condition: plain, translation: good}, {condition: rough, translation: poor}]
            wordings: [{question: gist, condition: rough, options: [Snow, Rain], answer_key: [2]}]
    stimuli:
      passages:
        - {key: one, source: Uno, translations: [{system: good, text: One}]}
        - {key: two, source: Dos, translations: [{system: good, text: Two}, {system: poor, text: Too}]}
"""


def as_csv(*rows, name="responses.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return File(name, text.getvalue().encode())


def import_file(study, source, **choices):
    checked = check_responses(study, source, ImportChoices(**choices))
    store_import(checked)
    return checked


def exported_bytes(study, part="wide", **options):
    with tempfile.TemporaryDirectory() as folder:
        export(study, Path(folder), only=[part], **options)
        return next(Path(folder).glob("[!.]*")).read_bytes()


def exported(study, part="wide", **options):
    text = exported_bytes(study, part, **options).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def picked(rows, names):
    return [tuple(row[name] for name in names.split()) for row in rows]
