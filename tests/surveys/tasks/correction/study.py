"""A small study, and what its editor would post."""

import json

from tests.studies import published

STUDY = """
    format: 1
    slug: fixing
    title: Fixing
    consent: Please agree.
    blocks:
      - key: sentences
        stages: [{key: fix, tasks: [{kind: correction}]}]
        items:
          - key: a
            passage: house
            gold:
              correction:
                - words: Ella vio la la blanco casa Juan .
                  operations:
                    - {do: edit, word: 1, text: ve, causes: [Tense]}
                    - {do: delete, word: 3}
                    - {do: edit, word: 4, text: blanca, causes: [Gender agreement]}
                    - {do: move, word: 4, to: 4}
                    - {do: add, at: 5, text: de}
          - key: b
            passage: cats
            gold:
              correction:
                - {words: Los gatos duermen ., operations: []}
                - words: Los gatos duerme .
                  operations: [{do: edit, word: 2, text: dormitan, causes: [Number agreement]}]
    scores:
      - {key: detection, kind: f1, question: errors_correct, found: errors_found, expected: errors_gold}
      - {key: precision, kind: precision, question: errors_correct, found: errors_found}
      - {key: recall, kind: recall, question: errors_correct, expected: errors_gold}
      - {key: naming, kind: f1, question: types_correct, found: types_found, expected: types_gold}
    stimuli:
      passages:
        - key: house
          source: She sees John's white house.
          source_language: en
          target_language: es
          translations:
            - system: secret-one
              text: Ella vio la la blanco casa Juan.
              alignments: [[0, 0], [1, 1], [2, 2], [3, 4], [4, 5], [5, 7]]
        - key: cats
          source: The cats sleep.
          source_language: en
          target_language: es
          translations:
            - {system: secret-one, text: Los gatos duermen., alignments: [[0, 0], [1, 1], [2, 2]]}
            - {system: secret-two, text: Los gatos duerme., alignments: [[0, 0], [1, 1], [2, 2]]}
"""
HOUSE_LINKS = [[0, 0], [1, 1], [2, 2], [3, 4], [4, 5], [5, 7]]


def fixing(**settings):
    return published(STUDY, **settings)


def work(operations, words, alignment=HOUSE_LINKS, translation=0):
    sent = {
        "translation": translation,
        "operations": operations,
        "words": words.split(),
        "alignment": alignment,
    }
    return json.dumps(sent)


def edit(word, text, *causes):
    return {"do": "edit", "word": word, "text": text, "causes": list(causes)}
