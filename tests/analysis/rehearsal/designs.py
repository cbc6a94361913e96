"""Study files for simulations."""

from analysis.rehearsal.generator import Generator
from surveys.review.rehearsing import draft_design
from surveys.versions.plans import working_plan
from tests.studies import draft

TWO_GROUPS = """
    format: 1
    slug: two
    title: Two groups
    consent: Please agree.
    scales: [{key: five, options: [A, B, C, D, E]}]
    conditions: [{key: plain}, {key: aided}]
    blocks:
      - key: only
        stages:
          - key: first
            questions:
              - {key: before, kind: scale, text: Before?, scale: five}
              - {key: check, kind: choice, text: Pick C., scale: five, role: attention, answer_key: [3]}
          - key: second
            questions:
              - {key: trust, kind: scale, text: Trust?, scale: five}
              - {key: quiz, kind: choice, text: Which?, options: [This, That], answer_key: [2]}
    scores:
      - {key: gain, kind: sum, add: [trust], subtract: [before]}
      - {key: accuracy, kind: correct, questions: [quiz]}
    exclusion_rules: [{key: checks, kind: failed_checks}]
    comparisons: [{key: main, score: trust}]
"""

LATIN_SQUARE = """
    format: 1
    slug: latin
    title: Latin square
    consent: Please agree.
    conditions: [{key: plain}, {key: aided}]
    blocks:
      - key: texts
        shuffle_items: true
        stages:
          - key: read
            questions: [{key: trust, kind: scale, text: T, options: [A, B, C, D, E], shuffle_options: true}]
          - key: again
            questions: [{key: sure, kind: slider, text: Sure?, minimum: 0, maximum: 1, step: 0.05}]
        items:
          - {key: i1, passage: p, item_set: one}
          - {key: i2, passage: p, item_set: one}
          - {key: i3, passage: p, item_set: two}
          - {key: i4, passage: p, item_set: two}
    groups:
      - key: g1
        runs:
          - {block: texts, condition: plain, item_set: one}
          - {block: texts, condition: aided, item_set: two}
      - key: g2
        runs:
          - {block: texts, condition: aided, item_set: one}
          - {block: texts, condition: plain, item_set: two}
    comparisons:
      - {key: paired, kind: conditions, score: trust, conditions: [aided, plain], test: paired}
      - {key: mixed, kind: conditions, score: trust, conditions: [aided, plain], test: mixed, role: secondary}
    stimuli:
      passages: [{key: p, reference: A text., translations: [{system: s, text: One text.}]}]
"""

BRANCHING = """
    format: 1
    slug: branching
    title: Branching
    consent: Please agree.
    attention_failures_allowed: 0
    blocks:
      - key: only
        stages:
          - key: screen
            questions:
              - {key: age, kind: number, text: Age?, role: screening, right_from: 18}
              - {key: pet, kind: choice, text: Pet?, options: [Cat, Dog]}
          - key: cats
            questions: [{key: name, kind: text, text: Name?, shown_if_question: pet, shown_if_answers: [1]}]
          - key: attend
            questions:
              - {key: check, kind: choice, text: Pick B., options: [A, B], role: attention, answer_key: [2]}
          - key: quiz
            questions:
              - {key: primes, kind: multiple, text: Primes?, options: [Two, Three, Four], answer_key: [1, 2]}
              - {key: sizes, kind: ranking, text: By size., options: [Ant, Ox, Cat], answer_key: [2, 3, 1]}
    exclusion_rules: [{key: fast, kind: too_fast, seconds: 300}]
    expectations:
      - {kind: ineligible, value: 20}
      - {kind: careless, value: 20}
      - {kind: dropout, value: 10}
"""


def generator(text, *assumptions, **changes):
    study = draft(text, **changes)
    return Generator(draft_design(study), working_plan(study), assumptions)
