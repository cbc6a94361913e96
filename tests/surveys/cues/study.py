"""A study with a place for one cue, and the material for every kind."""

STUDY = """
    format: 1
    slug: cued
    title: Cued
    conditions: [{key: bare}, {key: aided}]
    blocks:
      - key: main
        stages:
          - key: one
            show_source: true
            show_translation: true
            by_sentence: true
            cues: [{key: aid, condition: aided, CUE}]
        items: [{key: a, passage: p, translation: mt}]
    stimuli:
      passages:
        - key: p
          source: "El banco cierra.\\nNo llueve."
          translations:
            - system: mt
              text: "The <b>bench</b> closes.\\nIt is raining."
              segment_scores: {qe: [87.31, 12.69]}
              errors: [{start: 4, end: 16}, {start: 30, end: 30}]
              attributes:
                back_translation: "El asiento cierra.\\nLlueve."
                wrong_back_translation: "Uno.\\nDos."
"""
KINDS = ("score", "errors", "light", "back_translation")
