from surveys.review.checks import review
from tests.studies import draft, published
from tests.surveys.review.study import SOUND


def test_each_condition_gets_its_own_translation_wording_and_key(db):
    reviewed = review(draft(SOUND))
    assert reviewed.findings == []
    design = reviewed.design
    assert {
        group.key: [
            (page.texts[0].text, question.text, question.options[0].label, question.columns[0].right_values)
            for page, question in design.questions(group)
            if question.key == "gist"
        ]
        for group in design.groups
    } == {
        "clear": [("Ex.", "Which?", "A", [1]), ("Ex.", "Which one?", "C", [2])],
        "muddled": [("Why.", "Which?", "A", [2]), ("Why.", "Which one?", "C", [2])],
    }


def test_a_group_can_meet_several_conditions(db):
    runs = [
        {"block": "main", "condition": "muddled", "item_set": "B"},
        {"block": "main", "condition": "clear", "item_set": "A"},
    ]
    text = SOUND.replace("- key: a\n", "- key: a\n            item_set: A\n").replace(
        "- key: b\n", "- key: b\n            item_set: B\n"
    )
    design = published(text, groups=[{"key": "one_way", "runs": runs}]).current_version.design
    trials = [(page.item, page.condition) for page, _ in design.questions(design.groups[0])]
    assert trials == [("b", "muddled")] * 2 + [("a", "clear")] * 2
