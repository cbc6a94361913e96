"""Study files that several tests of the page loop take."""

SHUFFLED = """
    format: 1
    slug: shuffled
    title: Shuffled
    blocks:
      - key: main
        shuffle_items: true
        stages:
          - key: rate
            title: Number {item_number} of {item_count}
            show_source: true
            questions:
              - {key: pick, kind: choice, text: Pick, options: [A, B, C, D], shuffle_options: true}
          - key: explain
            questions:
              - {key: why, text: Why B?, options: [X, Y], shown_if_question: pick, shown_if_answers: [2]}
        items: [{key: a, passage: a}, {key: b, passage: b}, {key: c, passage: c}]
    stimuli:
      passages:
        - {key: a, source: النص الأول, source_language: ar}
        - {key: b, source: Text b, source_language: en}
        - {key: c, source: Text c}
"""

CHECKED = """
    format: 1
    slug: checked
    title: Checked
    attention_failures_allowed: 1
    blocks:
      - key: only
        stages:
          - key: screen
            questions:
              - {key: age, kind: number, text: Age?, role: screening, right_from: 18}
              - {key: pet, text: Pet?, options: [Cat, Dog]}
          - key: first
            questions: [{key: one, kind: number, text: Type 2.5, role: attention, right_from: 2.5}]
          - key: cats
            questions: [{key: name, kind: text, text: Name?, shown_if_question: pet, shown_if_answers: [1]}]
          - key: second
            questions:
              - {key: two, text: Pick B., options: [A, B], role: attention, answer_key: [2]}
              - {key: walks, text: Walks?, options: [A, B], shown_if_question: pet, shown_if_answers: [2]}
"""

DEBRIEF = "The error was staged."
PAID = """
    format: 1
    slug: paid
    title: Paid
    contact: lab@example.org
    debrief: The error was staged. Your bonus is {bonus}.
    blocks:
      - key: only
        stages:
          - key: screen
            questions: [{key: age, kind: number, text: Age?, role: screening, right_from: 18}]
          - key: write
            questions: [{key: words, kind: text, text: Your words?}]
          - key: last
            questions:
              - {key: stake, text: Stake?, options: [Three, Five], codes: [3, 5], bonus_per_point: 0.1}
    endings:
      - kind: complete
        code: DONE77
        text: Collect your voucher at the desk.
        url: https://sona.example/webstudy_credit.aspx?experiment_id=1&survey_code=XXXX
      - {kind: screened_out, code: OUT88, url: "https://panel.example/out?s={SESSION_ID}"}
      - {kind: withdrawn, code: LEFT99, url: "https://panel.example/left?id={id}"}
"""
