"""What the core and the contract test make of plug-ins that are naive, faulty or gone."""

import datetime

import pytest
from django import forms
from django.core.management import call_command
from msgspec.structs import replace

from analysis.errors import InputError
from analysis.spec.design import Level, Option
from analysis.spec.differences import differences
from analysis.spec.lineage.matching import is_comparable
from surveys.admin.frame import page_url
from surveys.admin.parts import change_url
from surveys.cues import CueKind, Showing, cue_kinds
from surveys.models import Item, Question
from surveys.monitor.transcript import transcript
from surveys.questions import QuestionKind, question_kinds
from surveys.questions.numbers import NumberField, NumberKind
from surveys.questions.options import PerOptionField, PerOptionKind
from surveys.review.checks import review
from surveys.review.publishing import publish
from surveys.tasks import Measure, Output, TaskKind, task_kinds
from tests.csvfiles import rows_of
from tests.plugins import throwaway_kinds
from tests.studies import draft, faults, published
from tests.surveys.exporting.helpers import as_csv, exported, import_file, picked
from tests.surveys.questions import test_new_kinds
from tests.surveys.questions.answering import assert_page_accepts_stored_answers
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
STUDY = """
    format: 1
    slug: odd
    title: Odd
    blocks: [{key: only, stages: [{key: page, questions: [{key: it, kind: odd, text: Well?MORE}]}]}]
"""
PLAIN = STUDY.replace("MORE", "")
WITH_OPTIONS = STUDY.replace("MORE", ", options: [A, B, C]")
WITH_ITEM = """
    format: 1
    slug: odd
    title: Odd
    blocks: [{key: only, stages: [{key: page, USE}], items: [{key: a, passage: p}]}]
    stimuli: {passages: [{key: p}]}
"""
TICKS = ["participant", "it_1", "it_2", "it_3"]
THREE = [Option(code, "abc"[code]) for code in range(3)]


@pytest.fixture
def install(monkeypatch):
    def install(base, kinds=question_kinds, **members):
        kind = type("Odd", (base,), {"title": "Odd", "folder": "questions/odd", **members})()
        monkeypatch.setitem(kinds(), "odd", kind)

    return install


class Amount(NumberKind):
    answered_with = "An amount"
    frozen_with = {}

    def freeze(self, question, key):
        return super().freeze(replace(question, **self.frozen_with), key)


class PickField(PerOptionField):
    def to_python(self, value):
        ticks = [int(bool(text)) for text in value]
        if sum(ticks) != self.question.settings["count"]:
            raise forms.ValidationError("Wrong number.")
        return ticks


class Pick(PerOptionKind):
    Field = PickField
    template = "questions/constant_sum/input.html"
    level = Level.BINARY
    answered_with = "Some of"

    class Options(forms.Form):
        count = forms.IntegerField(initial=2)

    def simulate(self, question, drawn):
        chosen = sorted(drawn, key=drawn.get)[-question.settings["count"] :]
        return {name: int(name in chosen) for name in drawn}


def naive_reader(self, question, column, style):
    return lambda cell: (float(cell) if cell[0].isdigit() else cell) if cell else None


def submit_simulated():
    study = published(WITH_OPTIONS)
    call_command("simulate", "odd", n=20)
    assert_page_accepts_stored_answers(study, 0, study.current_version.design.pages[0].questions[0])


def test_the_contract_passes_a_kind_that_can_be_answered(install):
    install(Pick)
    submit_simulated()


class BackwardsField(PickField):
    def to_python(self, value):
        return super().to_python(value)[::-1]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"template": "questions/multiple/input.html"}, "no input named q1_"),
        ({"template": "questions/ranking/input.html"}, "has the value 1"),
        ({"simulate": QuestionKind.simulate}, "The page refuses"),
        ({"Field": BackwardsField}, "stores something else"),
    ],
)
def test_the_contract_fails_a_kind_that_cannot_be_answered(install, members, message):
    install(Pick, **members)
    with pytest.raises(AssertionError, match=message):
        submit_simulated()


@pytest.mark.parametrize(
    ("level", "frozen_with", "message"),
    [
        (Level.COUNT, {"step": 1}, "needs a whole minimum of zero or more"),
        (Level.COUNT, {"minimum": -1, "step": 1}, "needs a whole minimum of zero or more"),
        (Level.COUNT, {"minimum": 0}, "needs a whole step"),
        (Level.COUNT, {"minimum": 0, "step": 0.5}, "needs a whole step"),
        (Level.INTERVAL, {"minimum": 9, "maximum": 3}, "maximum of 3, which is not above its minimum of 9"),
        (Level.INTERVAL, {"step": 0}, "needs a step above zero"),
        (Level.ORDINAL, {}, "needs at least two options"),
        (Level.BINARY, {"options": THREE}, "needs exactly two options"),
        ("ordinal", {}, "must set “level” to a member of Level"),
    ],
)
def test_a_question_that_lacks_what_its_level_needs_is_not_published(install, level, frozen_with, message):
    install(Amount, level=level, frozen_with=frozen_with)
    with pytest.raises(InputError, match=message):
        published(PLAIN)


@pytest.mark.parametrize("lacking", ["level", "answered_with", "Field"])
def test_the_review_names_what_a_class_leaves_out(install, lacking):
    members = {"level": Level.INTERVAL, "answered_with": "A number", "Field": NumberField}
    del members[lacking]
    install(QuestionKind, **members)
    assert f"The class in surveys/questions/odd/ must set “{lacking}”." in faults(draft(PLAIN))


@pytest.mark.parametrize(
    ("level", "frozen_with", "cell", "message"),
    [
        (Level.INTERVAL, {"minimum": 240}, "60", "“60” is below the minimum of 240"),
        (Level.INTERVAL, {"maximum": 10}, "60", "“60” is above the maximum of 10"),
        (Level.INTERVAL, {}, "many", "“many” is not a number"),
        (Level.INTERVAL, {}, "1e999", "“1e999” is not a number"),
        (Level.COUNT, {"minimum": 0, "step": 1}, "1.5", "“1.5” falls between the question's steps of 1"),
        (Level.NOMINAL, {"options": THREE}, "7", "“7” is not among the options"),
    ],
)
def test_an_import_checks_what_a_naive_reader_gives(install, level, frozen_with, cell, message):
    install(Amount, level=level, frozen_with=frozen_with, cell_reader=naive_reader)
    with pytest.raises(InputError, match=message):
        import_file(published(PLAIN), as_csv(["participant", "it"], ["a", cell]))


def test_an_options_own_binary_column_takes_only_0_and_1(install):
    install(Pick, cell_reader=naive_reader, list_reader=lambda *_: lambda cell: {"it_1": int(cell)})
    study = published(WITH_OPTIONS)
    with pytest.raises(InputError, match="“7” is neither 1"):
        import_file(study, as_csv(TICKS, ["a", "7", "0", "1"]))
    with pytest.raises(InputError, match="“7” gives “it_1” a value that is neither 1"):
        import_file(study, as_csv(["participant", "it"], ["a", "7"]))


def test_a_kind_without_a_reader_is_read_by_its_level(install):
    install(Pick)
    study = published(WITH_OPTIONS)
    import_file(study, as_csv(TICKS, ["a", "yes", "0", "C"]))
    assert picked(exported(study), "it_1 it_2 it_3") == [("1", "0", "1")]


class TimeOptions(forms.Form):
    earliest = forms.TimeField(initial=datetime.time(8))


@pytest.mark.parametrize(
    ("base", "kinds", "use"),
    [
        (Amount, question_kinds, "questions: [{key: it, kind: odd, text: When?, settings: GIVEN}]"),
        (CueKind, cue_kinds, "cues: [{key: it, kind: odd, options: GIVEN}]"),
        (TaskKind, task_kinds, "tasks: [{kind: odd, options: GIVEN}]"),
    ],
)
def test_an_option_that_is_not_json_is_refused_only_where_it_would_be_stored(install, base, kinds, use):
    install(base, kinds, Options=TimeOptions, folder="some/odd", show=lambda *_: Showing([{}], "shown"))
    study = WITH_ITEM.replace("USE", use)
    with pytest.raises(InputError, match="“earliest” in the Options of surveys/some/odd/ gives a time"):
        draft(study.replace("GIVEN", "{earliest: '09:30'}"))
    assert published(study.replace("GIVEN", "{earliest: '08:00'}")).current_version


def only_question(design):
    [question] = [question for page in design.pages for question in page.questions]
    return question


def test_a_change_in_a_kinds_own_settings_is_a_change_in_its_answers(install):
    install(Pick)
    study = published(WITH_OPTIONS)
    first = only_question(study.current_version.design)
    Question.objects.update(text="Reworded?")
    assert is_comparable(first, only_question(review(study).design))
    Question.objects.update(settings={"count": 3})
    changed = review(study).design
    assert not is_comparable(first, only_question(changed))
    assert "settings" in [each.what for each in differences(study.current_version.design, changed)]


def test_answers_outlive_the_folder_of_their_kind(tmp_path, admin_client):
    table = as_csv(test_new_kinds.COLUMNS, ["a", "left", "2", "7", "3"])
    with throwaway_kinds():
        study = published(test_new_kinds.STUDY)
        import_file(study, table)
        call_command("export", "novel", out=str(tmp_path / "with"))
    call_command("export", "novel", out=str(tmp_path / "without"))
    assert picked(rows_of(tmp_path / "without/wide.csv"), "liking blame_1 blame_2") == [("2", "7", "3")]
    for name in ("answers.csv", "codebook.csv", "load.R"):
        assert (tmp_path / "without" / name).read_bytes() == (tmp_path / "with" / name).read_bytes()
    [page] = transcript(study.participants.get())
    assert [answer.words for answer in page.answers] == ["★★ (2)", "Writer: 7\nMachine: 3"]
    question_url = change_url(Question.objects.get(key="liking"))
    for url in (page_url(study, "overview"), page_url(study, "data_download"), question_url):
        assert admin_client.get(url).status_code == 200

    for needs_it in (
        lambda: publish(study),
        lambda: import_file(study, table),
        lambda: call_command("simulate", "novel", n=5),
    ):
        with pytest.raises(InputError, match="needs the folder surveys/questions/stars/"):
            needs_it()


def test_answers_outlive_the_folder_of_a_task_but_measures_do_not(install, monkeypatch):
    install(
        TaskKind,
        task_kinds,
        outputs=lambda *_: [Output("guess", "It.")],
        measures=lambda *_: [Measure("twice", "Twice it.", function=lambda work: 2 * work.answers["guess"])],
        read=lambda *_: {"guess": 4},
    )
    study = published(WITH_ITEM.replace("USE", "tasks: [{kind: odd}]"))
    Visitor(study).finish()
    monkeypatch.delitem(task_kinds(), "odd")
    assert picked(exported(study, "answers"), "value") == [("4",)]
    assert "needs the folder surveys/tasks/odd/" in faults(study)
    with pytest.raises(InputError, match="needs the folder surveys/tasks/odd/"):
        exported(study)


def test_a_study_that_lost_a_cue_exports_in_full(install, monkeypatch, tmp_path):
    install(CueKind, cue_kinds, show=lambda *_: Showing([{}], "shown"))
    study = published(WITH_ITEM.replace("USE", "cues: [{key: it, kind: odd}]"))
    import_file(study, as_csv(["participant", "a_it"], ["a", "shown"]))
    monkeypatch.delitem(cue_kinds(), "odd")
    call_command("export", "odd", out=str(tmp_path))
    assert picked(rows_of(tmp_path / "wide.csv"), "a_it") == [("shown",)]


def test_an_item_opens_in_admin_after_its_questions_kind_is_removed(install, monkeypatch, admin_client):
    install(NumberKind, answered_with="A number")
    draft(WITH_ITEM.replace("USE", "questions: [{key: it, kind: odd, text: Well?}]"))
    monkeypatch.delitem(question_kinds(), "odd")
    assert admin_client.get(change_url(Item.objects.get())).status_code == 200
