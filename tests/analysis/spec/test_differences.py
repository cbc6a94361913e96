import copy
import textwrap

import msgspec
import pytest
from msgspec.structs import replace

from analysis.spec.design import Design, Task
from analysis.spec.differences import Difference, differences
from surveys.draft.drafts import whole_draft
from surveys.models import Block, Condition, Cue, Item, Question, Stage
from surveys.studyfile.loading import examples, load, read_study_file
from surveys.studyfile.yamltext import parse
from surveys.versions.freezing import freeze

pytestmark = pytest.mark.django_db

STUDY = """
    format: 1
    slug: compared
    title: Compared
    consent: Please agree.
    stimuli:
      passages:
        - key: p1
          source: Uno
          translations: [{system: a, text: One}, {system: b, text: Won}]
        - key: p2
          source: Dos
          translations: [{system: a, text: Two}, {system: b, text: Too}]
    conditions: [{key: good}, {key: bad}]
    blocks:
      - key: intro
        stages:
          - key: about
            questions:
              - {key: adult, kind: choice, text: Adult?, options: [Yes, No], role: screening, answer_key: [1]}
              - {key: heed, kind: choice, text: Pick B., options: [A, B, C], role: attention, answer_key: [2]}
              - {key: pet, kind: choice, text: Pet?, options: [Cat, Dog]}
          - key: more
            questions:
              - {key: why, kind: text, text: Why?, shown_if_question: pet, shown_if_answers: [1]}
      - key: main
        stages:
          - key: read
            show_translation: true
            cues: [{key: tip, kind: note, options: {text: Take care.}}]
          - key: rate
            show_translation: true
            questions:
              - {key: trust, kind: scale, text: Do you trust it?, options: [Low, Middling, High]}
        items:
          - {key: one, passage: p1, translation: a, variants: [{condition: bad, translation: b}]}
          - {key: two, passage: p2, translation: a, variants: [{condition: bad, translation: b}]}
"""
DOCUMENT = parse(textwrap.dedent(STUDY), "test.yaml")


def frozen(study):
    design, findings = freeze(whole_draft(study))
    assert not findings
    return design


def after_editing(edits):
    """Return the differences made by putting each value at its path in the study file."""
    old = frozen(load(DOCUMENT, replace=True))
    document = copy.deepcopy(DOCUMENT)
    for path, value in edits.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        entry = document
        for step in steps:
            entry = entry[step]
        entry[last] = value(entry[last]) if callable(value) else value
    return differences(old, frozen(load(document, replace=True)))


def backwards(values):
    return values[::-1]


ADULT, HEED, PET = (f"blocks.0.stages.0.questions.{index}" for index in range(3))
TRUST = "blocks.1.stages.1.questions.0"
AT_TRUST = "block main › stage rate › question trust"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"consent": "Agree."}, ("study", "consent text", "Please agree.", "Agree.")),
        (
            {f"{TRUST}.text": "Do you distrust it?"},
            (AT_TRUST, "wording", "Do you trust it?", "Do you distrust it?"),
        ),
        (
            {"stimuli.passages.1.translations.1.text": "Tutu"},
            ("block main › item two › condition bad", "translation", "Too", "Tutu"),
        ),
        (
            {"blocks.1.stages.0.instructions": "Read."},
            ("block main › stage read", "instructions", "", "Read."),
        ),
        ({f"{TRUST}.options": ["Low", "Middling", "High", "Total"]}, (AT_TRUST, "option added", "", "Total")),
        (
            {f"{TRUST}.options": ["Low", "Middling"]},
            (AT_TRUST, "option removed", "High", "", True, False, True),
        ),
        ({"blocks.1.stages": backwards}, ("block main", "order of stages", "read | rate", "rate | read")),
        ({"blocks.1.items": backwards}, ("block main", "order of items", "one | two", "two | one")),
        ({"blocks.1.shuffle_items": "true"}, ("block main", "shuffle items", "no", "yes")),
        (
            {"blocks.1.items": lambda items: items[:1]},
            ("block main › item two", "removed"),
        ),
        ({"conditions": lambda old: [*old, {"key": "third"}]}, ("condition third", "added")),
        (
            {f"{ADULT}.answer_key": [2]},
            ("block intro › stage about › question adult", "right answer", "Yes", "No", True, True),
        ),
        (
            {f"{HEED}.answer_key": [3]},
            ("block intro › stage about › question heed", "right answer", "B", "C", False, True),
        ),
        (
            {f"{TRUST}.options": backwards},
            (AT_TRUST, "order of options", "Low | Middling | High", "High | Middling | Low", False),
        ),
    ],
)
def test_one_edit_is_one_difference_however_many_pages_repeat_it(edits, expected):
    assert after_editing(edits) == [Difference(*expected)]


@pytest.mark.parametrize(
    "edits",
    [
        {"blocks": backwards},
        {"blocks.1.stages.0.cues.0.options.text": "Relax."},
        {"blocks.1.stages.0.cues": []},
        {"blocks.1.stages.0.show_source": "true"},
        {"blocks.0.stages.0.questions": backwards},
        {"blocks.0.stages.1.questions.0.shown_if_answers": [2]},
        {f"{PET}.options": backwards},  # The follow-up keeps its code, and so comes after the other pet.
        {f"{ADULT}.options": backwards},
        {f"{TRUST}.required": "false"},
        {"attention_failures_allowed": "0"},
        {"groups": [{"key": "only", "runs": [{"block": "intro"}, {"block": "main", "condition": "good"}]}]},
    ],
)
def test_what_people_see_or_go_through_is_seen(edits):
    assert any(difference.seen for difference in after_editing(edits))


def test_a_question_whose_answers_do_not_compare_is_unmatched():
    found = after_editing({TRUST: {"key": "trust", "kind": "number", "text": "Do you trust it?"}})
    assert [(each.what, each.unmatched) for each in found] == [("kind", True), ("options", True)]


def test_a_scale_that_becomes_a_choice_still_matches():
    assert [each.unmatched for each in after_editing({f"{TRUST}.kind": "choice"})] == [False]


def test_keys_and_follow_ups_that_move_with_their_options_are_no_change():
    found = after_editing(
        {
            f"{ADULT}.options": backwards,
            f"{ADULT}.answer_key": [2],
            f"{PET}.options": backwards,
            "blocks.0.stages.1.questions.0.shown_if_answers": [2],
        }
    )
    assert [(each.what, each.seen) for each in found] == [("order of options", False)] * 2


def test_renames_are_listed_as_such_and_are_not_seen():
    study = load(DOCUMENT)
    old = frozen(study)
    names = [(Block, "main"), (Stage, "rate"), (Item, "one"), (Question, "trust"), (Cue, "tip")]
    for model, key in [*names, (Condition, "good")]:
        model.objects.filter(key=key).update(key=f"{key}2")
    found = differences(old, frozen(study))
    assert {(each.what, each.seen) for each in found} == {("renamed", False)}
    assert sorted(each.before for each in found) == ["good", "main", "one", "rate", "tip", "trust"]


def test_a_study_file_respells_its_tags_and_that_is_no_change():
    document = copy.deepcopy(DOCUMENT) | {"language": "spa_Latn"}
    document["stimuli"]["passages"][0]["target_language"] = "arb_Arab"
    design = frozen(load(document))
    stored = msgspec.json.encode(design)
    assert design.language == "es" and b'"ar"' in stored
    as_first_released = stored.replace(b'"es"', b'"spa"').replace(b'"ar"', b'"ara"')
    assert differences(msgspec.json.decode(as_first_released, type=Design), design) == []


def test_a_field_that_nobody_declared_counts_as_seen():
    class Later(Design, frozen=True):
        theme_colour: str = ""

    old = Later("Title", "en", "Consent", [], [])
    assert differences(old, replace(old, theme_colour="red")) == [
        Difference("study", "theme colour", "", "red")
    ]


@pytest.mark.parametrize(
    ("kind", "name", "seen"),
    [("correction", "system", False), ("someone_elses", "system", True), ("someone_elses", "gold", False)],
)
def test_a_tasks_data_is_seen_unless_it_is_known_not_to_be(kind, name, seen):
    values = [{"span": "x"}, {"span": "y"}] if name == "gold" else "xy"
    design = frozen(load(DOCUMENT))
    old, new = (
        replace(design, pages=[replace(page, task=Task(kind, data)) for page in design.pages])
        for data in ({"translations": [{name: value}]} for value in values)
    )
    assert {(each.what, each.seen) for each in differences(old, new)} == {(name, seen)}


@pytest.mark.parametrize("name", examples())
def test_an_example_does_not_differ_from_itself_as_stored(name):
    design, _ = freeze(whole_draft(load(read_study_file(name))))
    assert differences(msgspec.json.decode(msgspec.json.encode(design), type=Design), design) == []
