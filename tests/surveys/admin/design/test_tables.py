"""Items and questionnaires from spreadsheets."""

import pytest

from surveys.admin.frame import page_url
from surveys.models import Block, Item, Question, Stage
from surveys.review.checks import review
from surveys.studyfile.loading import copy_study
from tests.surveys.admin.pages import document, page_of, problems, row, save, upload

ITEMS = (
    "Item,Reference,Translation,Translation: Misleading,"
    "gist option 1,gist option 2,Gist answer,gist answer: misleading,note\n"
    "n1,It rose.,It went up.,It went down.,Up,Down,1,down,x\n"
    ",It fell.,=It dropped.,,Up,Down,Down,,\n"
)
STATEMENTS = """\
name,text,reverse,subscale
rely,I rely on it.,,reliance
doubt,I doubt it.,Yes,reliance
fun,It is fun.,no,
"""


def item_url(study):
    return page_url(study, "item_import", row(study, Block, "translations").pk)


def test_items_come_with_their_wording_and_keys(client, study):
    preview = upload(client, item_url(study), ITEMS)
    assert "left out: note" in client.get(preview).text
    save(client, preview, {"confirm": "yes"})
    pages = [
        page_of(study, *place) for place in (("n1", "control"), ("n1", "misleading"), ("t6", "misleading"))
    ]
    assert [page.texts[0].text for page in pages] == ["It went up.", "It went down.", "=It dropped."]
    assert [page.questions[0].columns[0].right_values for page in pages] == [[1], [2], [2]]
    assert study.conditions.count() == 3


def test_the_template_imports_to_the_same_pages_with_their_labels(client, study):
    before = review(study).design
    template = client.get(page_url(study, "item_template", row(study, Block, "translations").pk))
    save(client, upload(client, item_url(study), template.getvalue(), "items.xlsx"), {"confirm": "yes"})
    assert review(study).design == before
    assert study.collection.passages.count() == 5


def test_replacing_keeps_only_the_passages_that_are_unchanged(client, study):
    kept, changed = (row(study, Item, key) for key in ("t1", "t2"))
    Item.objects.update(gold={"correction": []})
    table = '"item"\t"reference"\t"translation"\t"target_language"\n' + "".join(
        f'{item}\t"{item.passage.reference}"\t"{item.translation.text}{added}"\ten\n'
        for item, added in ((kept, ""), (changed, " More."))
    )
    save(client, upload(client, item_url(study), table, "items.tsv"), {"confirm": "yes", "replace": "on"})
    first, second = kept.block.items.all()
    assert (first.translation, first.gold) == (kept.translation, {"correction": []})
    assert (second.translation.text[-5:], second.translation.label, second.gold) == ("More.", "", {})
    assert study.collection.passages.count() == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "Up,Down,Down",
            "Up,Down,Sideways",
            "line 3: the answer “Sideways” to gist is not one of its options",
        ),
        ("Up,Down,1", "2,1,1", "line 2: the answer “1” to gist is one option's text and another's number"),
        ("Up,Down,1", ",Down,1", "line 2: option 2 is filled in, but one before it is empty"),
        (",It fell.", "N1,It fell.", "line 3: another row is also named “N1”"),
        ("n1", "my item", "line 2: “my item”: Start with a letter"),
        ("It fell.,=It dropped.", ",", "line 3: there is no source, reference or translation"),
        ("answer: misleading", "answer: misleding", "names a condition that the study lacks"),
    ],
)
def test_a_faulty_item_table_is_refused_whole(client, study, old, new, message):
    before = document(study)
    response = client.post(upload(client, item_url(study), ITEMS.replace(old, new)), {"confirm": "yes"})
    assert message in problems(response)
    assert document(study) == before


def test_a_questionnaire_brings_its_reverse_coding_and_mean(client, study):
    save(
        client,
        upload(client, page_url(study, "questionnaire"), STATEMENTS, "Attitudes.csv"),
        {"confirm": "yes"},
    )
    questions = row(study, Stage, "Attitudes").questions.all()
    assert [(each.key, each.reverse_coded) for each in questions] == [
        ("rely", False),
        ("doubt", True),
        ("fun", False),
    ]
    assert len(questions[0].scale.options) == 5
    score = study.scores.get(key="reliance")
    assert (score.kind, score.questions) == ("scale", ["rely", "doubt"])
    assert review(study).errors == []


def test_a_questionnaires_misnamed_columns_can_be_picked(client, study):
    table = STATEMENTS.replace("text,reverse", "Texts,Flipped")
    address = upload(client, page_url(study, "questionnaire"), table, "views.csv")
    assert "no column “text”. Is it “Texts”?" in problems(client.get(address))
    save(client, address, {"column-text": "Texts", "column-reverse": "Flipped", "confirm": "yes"})
    assert row(study, Question, "doubt").text == "I doubt it."
    assert row(study, Question, "doubt").reverse_coded


def test_misnamed_item_columns_can_be_picked_and_wordings_need_no_menus(client, study):
    table = ITEMS.replace("Reference,Translation,Translation: Misleading", "Refrence,Good,Bad")
    address = upload(client, item_url(study), table)
    refusal = client.get(address)
    assert "no column “translation”" in problems(refusal)
    assert "gist option 1" not in str(refusal.context["flow"].picker)
    picked = {"column-translation": "Good", "column-translation:misleading": "Bad"}
    assert "“Refrence” matches nothing. Is it “reference”?" in client.post(address, picked).text
    save(client, address, {**picked, "confirm": "yes"})
    pages = [page_of(study, "n1", condition) for condition in ("control", "misleading")]
    assert [page.texts[0].text for page in pages] == ["It went up.", "It went down."]
    assert [page.questions[0].columns[0].right_values for page in pages] == [[1], [2]]


def test_an_unclear_reverse_mark_is_refused(client, study):
    preview = upload(client, page_url(study, "questionnaire"), STATEMENTS.replace("Yes", "-1"))
    assert "line 3: write yes or no" in problems(client.get(preview))


def test_a_questionnaire_is_taken_from_another_study_and_can_be_asked_twice(client, study, researcher):
    other = copy_study(study, "other", "Other", researcher)
    save(
        client, upload(client, page_url(study, "questionnaire"), STATEMENTS, "views.csv"), {"confirm": "yes"}
    )
    for name in ("before", "after"):
        save(
            client,
            page_url(other, "questionnaire_reuse"),
            {"stage": row(study, Stage, "views").pk, "name": name},
        )
    assert row(other, Question, "after_doubt").reverse_coded
    assert (
        row(other, Question, "after_doubt").scale
        == row(other, Question, "doubt").scale
        == other.scales.last()
    )
    means = [score.questions for score in other.scores.filter(kind="scale")]
    assert means == [["rely", "doubt"], ["after_rely", "after_doubt"]]
    assert review(other).errors == []
