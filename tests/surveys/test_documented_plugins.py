"""The manual's example plug-ins, installed from the manual's own text."""

import importlib
import re
import sys

import pytest
from django.core.management import call_command

from analysis.errors import InputError
from surveys.cues import cue_kinds
from surveys.plugins import discover
from surveys.questions import question_kinds
from surveys.tasks import task_kinds
from tests.plugins import THROWAWAY_KINDS
from tests.rig import ROOT
from tests.studies import published
from tests.surveys.exporting.helpers import as_csv, exported, import_file
from tests.surveys.questions.answering import assert_page_accepts_stored_answers
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
KINDS = {"cues": cue_kinds, "tasks": task_kinds, "questions": question_kinds}
STUDY = """
    format: 1
    slug: lengths
    title: Lengths
    blocks:
      - key: main
        stages: [{key: one, show_translation: true, USE}]
        items:
          - {key: a, passage: p, translation: mt}
          - {key: b, passage: p, translation: mt}
    stimuli:
      passages: [{key: p, translations: [{system: mt, text: Just three words}]}]
"""


def documented_files(folder):
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs/extending").glob("*.md"))
    return dict(re.findall(rf"(?s)`surveys/{folder}/([\w.]+)`:\s+```\w+\n(.*?)```", manual))


@pytest.fixture
def install(tmp_path, monkeypatch, settings):
    engine, *others = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}, *others]
    installed = []

    def install(group, name):
        folder, package = tmp_path / group / name, importlib.import_module(f"surveys.{group}")
        folder.mkdir(parents=True)
        for file, text in documented_files(f"{group}/{name}").items():
            (folder / file).write_text(text, encoding="utf-8")
        kinds = KINDS[group]()
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder.parent)])
        monkeypatch.setitem(kinds, name, discover(package.__name__)[name])
        installed.append((package, name))

    yield install
    for package, name in installed:
        del sys.modules[f"{package.__name__}.{name}"]
        delattr(package, name)


def test_the_cue_is_shown_and_exported(install):
    install("cues", "length")
    cue = "cues: [{key: size, kind: length, wrong_percent: 50, options: {error: 4}}]"
    study = published(STUDY.replace("USE", cue))
    visitor, shown = Visitor(study).submit(), []
    for _ in range(2):
        shown += re.findall(r'<p class="cue">Words: (\d+)</p>', visitor.html)
        visitor.submit()
    assert sorted(shown) == ["3", "7"]
    [row] = exported(study)
    assert [row["a_size"], row["b_size"]] == shown


def test_the_task_is_answered_measured_and_simulated(install):
    install("tasks", "guess")
    study = published(STUDY.replace("USE", "tasks: [{kind: guess, options: {most: 20}}]"))
    visitor = Visitor(study).submit()
    assert 'name="number" min="0" max="20" value=""' in visitor.html
    refused = visitor.submit(number="21").html
    assert "less than or equal to 20" in refused and 'value="21"' in refused
    visitor.submit(number="8").submit(number="2")
    [row] = exported(study)
    assert [row[name] for name in ("a_guess", "a_miss", "b_guess", "b_miss")] == ["8", "5", "2", "1"]
    call_command("simulate", study.slug, n=20)
    assert len({row["a_miss"] for row in exported(study, simulated=True)}) > 2


def test_the_clock_is_answered_imported_and_simulated(install):
    install("questions", "clock")
    study = published(documented_files("questions/clock")["example.yaml"])
    visitor = Visitor(study).submit()
    assert "Enter a valid time." in visitor.submit(q1="25:00").html
    assert visitor.submit(q1="00:00").answers == {"wake": 0}
    import_file(study, as_csv(["participant", "wake"], ["a", "07:30"], ["b", "451"]))
    assert [row["wake"] for row in exported(study)] == ["0", "450", "451"]
    with pytest.raises(InputError, match="“1440” is above the maximum of 1439"):
        import_file(study, as_csv(["participant", "wake"], ["c", "1440"]))
    call_command("simulate", study.slug, n=20)
    assert_page_accepts_stored_answers(study, 0, study.current_version.design.pages[0].questions[0])


def test_the_star_rating_is_the_one_that_other_tests_install():
    installed = (THROWAWAY_KINDS["stars"] / "__init__.py").read_text(encoding="utf-8")
    assert documented_files("questions/stars") == {"__init__.py": installed}
