"""The types that cues and tasks declare are the shapes that they really store, and declaring is optional."""

from types import SimpleNamespace
from typing import TypedDict, get_args, get_type_hints

import msgspec
import pytest

from analysis.errors import InputError
from stimuli.models import Passage, Translation
from surveys.cues import cue_kinds
from surveys.models import Item
from surveys.plugins import Material
from surveys.review.checks import review
from surveys.studyfile.loading import load, read_study_file
from surveys.tasks import task_kinds
from surveys.tasks.correction import material as correction_material
from surveys.tasks.correction.data import CorrectionData, GoldEntry
from surveys.tasks.editor.task import EditorTask
from tests.plugins import example_designs
from tests.studies import draft
from tests.surveys.tasks.correction.study import STUDY as CORRECTION_STUDY

pytestmark = pytest.mark.django_db
SHIPPED_CUES = {
    "back_translation": {},
    "errors": {"source_too": True},
    "light": {},
    "note": {"text": "Mind the date.", "wrong_text": "All is well."},
    "score": {},
}
SHIPPED_TASKS = {"correction", "pick", "post_editing", "predictive", "reliance", "retranslation"}


def declared(plugin):
    """Return the types of its options and of its parts or data, or None if its class names none."""
    bases = vars(type(plugin)).get("__orig_bases__")
    return get_args(bases[0]) if bases else None


TYPED_TASKS = [name for name, kind in task_kinds().items() if declared(kind)]
TYPED = {kind.folder: kind for kind in (*cue_kinds().values(), *task_kinds().values()) if declared(kind)}


def as_stored(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def assert_has_type(value, shape):
    # Converting refuses a missing key and a wrong type, and drops an undeclared key.
    stored = as_stored(value)
    assert as_stored(msgspec.convert(stored, shape)) == stored


@pytest.fixture(scope="module")
def prepared(django_db_setup, django_db_blocker):
    """The tasks of the examples' pages, as `prepare` leaves them."""
    with django_db_blocker.unblock():
        designs = example_designs("tasks/*/example.yaml")
    return [page.task for design in designs for page in design.pages if page.task]


class Inner(TypedDict):
    count: int


class Outer(TypedDict):
    rows: list[Inner]


@pytest.mark.parametrize("row", [{}, {"count": "1"}, {"count": 1, "cuont": 1}])
def test_the_check_notices_a_missing_key_a_wrong_type_and_an_undeclared_key(row):
    assert_has_type({"rows": [{"count": 1}]}, Outer)
    with pytest.raises((AssertionError, msgspec.ValidationError)):
        assert_has_type({"rows": [row]}, Outer)


def test_every_shipped_cue_and_task_declares_its_types():
    assert {f"cues/{name}" for name in SHIPPED_CUES} | {f"tasks/{name}" for name in SHIPPED_TASKS} <= set(
        TYPED
    )


@pytest.mark.parametrize("plugin", TYPED.values(), ids=TYPED)
def test_its_declared_options_are_the_fields_of_its_form(plugin):
    options, _ = declared(plugin)
    assert get_type_hints(options).keys() == plugin.Options.base_fields.keys()
    assert_has_type(plugin.checked_options({}), options)


@pytest.mark.parametrize("name", SHIPPED_CUES)
@pytest.mark.parametrize("by_sentence", [False, True])
def test_a_cues_parts_have_their_declared_type(name, by_sentence):
    cue = cue_kinds()[name]
    passage = Passage(source="Uno va.\nDos van.", source_language="es")
    translation = Translation(
        passage=passage,
        text="One goes away.\nTwo of them come.",
        scores={"qe": 80},
        segment_scores={"qe": [90, 20]},
        errors=[{"start": 27, "end": 31}],
        attributes={"back_translation": "Uno va.\nDos van.", "wrong_back_translation": "Uno.\nDos."},
    )
    options, material = cue.checked_options(SHIPPED_CUES[name]), Material(passage, translation, by_sentence)
    _, part = declared(cue)
    assert_has_type(cue.show(options, material).parts + cue.show_wrongly(options, material).parts, list[part])


@pytest.mark.parametrize("name", TYPED_TASKS)
def test_what_a_task_freezes_has_its_declared_type(name, prepared):
    kind = task_kinds()[name]
    _, shape = declared(kind)
    datas = [task.data for task in prepared if task.kind == name]
    assert_has_type(datas, list[shape])
    servable = [data for data in datas if can_be_completed_here(kind, data)]
    assert servable
    assert_has_type(kind.complete(servable), list[shape])


def can_be_completed_here(kind, data):
    try:
        kind.check_server([data])
    except InputError:
        return False
    return True


def test_proposed_alignments_have_the_declared_type(monkeypatch):
    aligner = SimpleNamespace(align=lambda pairs: [[(0, 1)] for _ in pairs])
    monkeypatch.setattr(correction_material, "load_aligner", lambda: aligner)
    study = draft(CORRECTION_STUDY)
    Translation.objects.filter(system="secret-two").update(alignments=[])
    datas = task_kinds()["correction"].complete([page.task.data for page in review(study).design.pages])
    assert [each["links"] for each in datas[1]["translations"]] == [[[0, 0], [1, 1], [2, 2]], [[0, 1]]]
    assert_has_type(datas, list[CorrectionData])


def test_the_examples_gold_standard_has_its_declared_type():
    load(read_study_file("correction"), replace=True)
    entries = [entry for item in Item.objects.all() for entry in item.gold.get("correction", ())]
    assert entries
    assert_has_type(entries, list[GoldEntry])


def test_an_untyped_task_on_the_editor_freezes_its_own_options_too():
    class Summary(EditorTask):
        def prepare(self, options, material):
            return super().prepare(options, material) | {"limit": 3}

    material = Material(Passage(source="Uno.", target_language="en"), None)
    data = Summary().prepare({"spellcheck": False, "tone": "dry"}, material)
    assert data == {
        "spellcheck": False,
        "tone": "dry",
        "source": "Uno.",
        "start": "",
        "language": "en",
        "limit": 3,
    }
