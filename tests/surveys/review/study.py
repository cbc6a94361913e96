"""A small study in which the review finds nothing."""

SOUND = """
    format: 1
    slug: sound
    title: Sound
    consent: Agree?
    conditions: [{key: clear}, {key: muddled}]
    blocks:
      - key: main
        stages:
          - key: one
            show_translation: true
            questions: [{key: gist, kind: choice, text: Which?, options: [A, B]}]
          - key: two
            show_reference: true
            questions: [{key: trust, text: Trust?, options: [Low, High]}]
        items:
          - key: a
            passage: p
            translation: x
            variants: [{condition: muddled, translation: y}]
            wordings:
              - {question: gist, answer_key: [1]}
              - {question: gist, condition: muddled, answer_key: [2]}
          - key: b
            passage: p
            variants: [{condition: clear, translation: x}, {condition: muddled, translation: y}]
            wordings: [{question: gist, text: Which one?, options: [C, D], answer_key: [2]}]
    stimuli:
      passages:
        - {key: p, reference: Ref., translations: [{system: x, text: Ex.}, {system: y, text: Why.}]}
"""
