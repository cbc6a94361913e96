import json
import re

import pytest
from django.core.management import call_command

from analysis.errors import InputError
from analysis.report.report import Report
from stimuli import neural
from stimuli.models import Translation
from surveys.admin.frame import page_url
from surveys.draft.drafts import whole_draft
from surveys.exporting.bundle import export
from surveys.models import Item, Task
from surveys.results.datasets import load_dataset
from surveys.review.publishing import publish
from surveys.studyfile.dumping import dump
from surveys.studyfile.loading import load
from tests.studies import draft, example, faults
from tests.surveys.exporting.helpers import exported
from tests.surveys.tasks.correction.study import STUDY, edit, fixing, work
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
everywhere = pytest.mark.django_db(transaction=True, databases="__all__")
TENSE = work([edit(1, "ve", "Tense")], "Ella ve la la blanco casa Juan .")


def table(report, name):
    return report.files[f"tables/{name}.csv"][0].rows


def test_no_page_holds_the_gold_standard_or_a_systems_name():
    visitor = Visitor(fixing()).submit()
    pages = [visitor.html, visitor.submit(ticked=[]).html, visitor.submit(ticked=1).html]
    assert "duerme." in pages[-1]
    assert not re.search("gold|secret|blanca|dormitan|operations", "".join(pages))


def test_a_page_needs_either_ticks_or_a_correction_that_adds_up():
    visitor = Visitor(fixing()).submit()
    assert "Either tick" in visitor.submit(ticked=[]).html
    assert "Either tick" in visitor.submit(ticked=1, work=TENSE).html
    assert (
        "No word has been changed"
        in visitor.submit(ticked=[], work=work([], "Ella vio la la blanco casa Juan .")).html
    )
    for bad in (
        TENSE.replace('"Ella"', '"Él"'),
        TENSE.replace('"translation": 0', '"translation": 1'),
        "[" * 9000,
    ):
        assert "do not add up" in visitor.submit(ticked=[], work=bad).html
        assert visitor.form.hidden["work"] == bad
    assert visitor.answers == {}
    assert visitor.submit(ticked=[], work=TENSE).answers["a_corrected"] == "Ella ve la la blanco casa Juan."


@everywhere
def test_the_report_pools_counts_and_is_the_same_from_a_bundle(tmp_path):
    study = fixing()
    Visitor(study).submit().submit(ticked=[], work=TENSE).submit(ticked=1)
    two = work(
        [edit(0, "Él", "Wrong sense"), edit(4, "blanca", "Number agreement")],
        "Él vio la la blanca casa Juan .",
    )
    Visitor(study).submit().submit(ticked=[], work=two).submit(ticked=[1, 2])
    Visitor(study).submit().submit(ticked=1)  # unfinished, so left out
    export(study, tmp_path)
    for report in (Report(load_dataset(study)), Report.from_bundle(tmp_path)):
        # The first finds 1 of 5 errors in 1 try. The second finds 1 of 5 + 1 in 2.
        assert report.scores["precision"].tolist()[:2] == [1, 1 / 2]
        assert report.scores["recall"].tolist()[:2] == [1 / 5, 1 / 6]
        detection, naming = (
            [cell.split("\n")[0] for cell in row[2:]] for row in table(report, "precision-recall")
        )
        assert detection == ["2", "2", "3", "11", ".667", ".182", ".286"]
        assert naming == ["2", "1", "3", "5", ".333", ".200", ".250"]
        people = table(report, "precision-recall-by-participant")
        assert [row[2:5] for row in people] == [["1.000", ".200", ".333"], [".500", ".167", ".250"]]
        cells = {
            (row[0], column): cell
            for row in table(report, "confusion-error_types")
            for column, cell in enumerate(row[1:], 1)
            if cell.isdigit() and cell != "0"
        }
        assert cells == dict.fromkeys(
            [
                ("6. Tense", 6),
                ("6. Tense", 10),
                ("5. Gender agreement", 10),
                ("5. Gender agreement", 3),
                ("3. Number agreement", 10),
                ("None", 2),
            ],
            "1",
        )
    assert [row["verdict_correct"] for row in exported(study, "trials")] == ["1", "1", "1", "0", "0"]


@everywhere
def test_corrections_export_as_json_lines_only_where_the_task_is_used(tmp_path):
    study = fixing()
    Visitor(study).submit().submit(ticked=[], work=TENSE).submit(ticked=1)
    export(study, tmp_path / "with")
    first, second = map(json.loads, (tmp_path / "with/corrections.jsonl").read_text().splitlines())
    assert (first["source"], first["simulated"]) == ("She sees John's white house.", False)
    assert first["correction"]["corrected_text"] == "Ella ve la la blanco casa Juan."
    assert first["correction"]["errors"] == [
        {"kind": "wrong", "words": [1], "fix": "ve", "causes": ["Tense"]}
    ]
    assert (second["correction"], [each["ticked"] for each in second["translations"]]) == (
        None,
        [True, False],
    )
    export(example(), tmp_path / "without")
    assert not (tmp_path / "without/corrections.jsonl").exists()


def test_without_a_gold_standard_errors_are_counted_but_not_judged():
    study = draft(STUDY)
    Item.objects.update(gold={})
    publish(study)
    Visitor(study).submit().submit(ticked=[], work=TENSE)
    (row,) = exported(study, "trials")
    assert (row["errors_found"], row["errors_correct"], row["types_correct"]) == ("1", "", "")


def test_a_gold_standard_published_later_judges_those_who_saw_the_same_words_and_causes():
    study = draft(STUDY)
    gold = Item.objects.get(key="a").gold
    Item.objects.update(gold={})
    publish(study)
    Visitor(study).submit().submit(ticked=[], work=TENSE)

    def judged():
        (row,) = exported(study, "trials")
        return row["errors_correct"], row["errors_gold"]

    Item.objects.filter(key="a").update(gold=gold)
    assert judged() == ("", "")
    publish(study)
    assert judged() == ("1", "5")
    Item.objects.filter(key="a").update(key="renamed")
    publish(study)
    assert judged() == ("1", "5")
    Task.objects.update(options={"causes": "Tense\nGender agreement"})
    publish(study, pool=True)
    assert judged() == ("", "")


def test_a_gold_standard_that_is_removed_judges_nobody(admin_client):
    visitor = Visitor(study := fixing()).submit().submit(ticked=[], work=TENSE)
    assert exported(study, "trials")[0]["errors_gold"] == "5"
    admin_client.post(page_url(study, "gold", Item.objects.get(key="a").pk), {"forget": "yes"})
    publish(study)
    (row,) = exported(study, "trials")
    assert (row["errors_found"], row["errors_correct"], row["errors_gold"]) == ("1", "", "")
    assert "Missed" not in admin_client.get(page_url(study, "trial", 0, visitor.participant.code)).text


def test_a_gold_standard_that_no_longer_fits_stops_publishing():
    study = draft(STUDY)
    Task.objects.update(options={"causes": "Tense\nNumber agreement"})
    assert "“Gender agreement” is not one of the task's causes" in faults(study)
    Translation.objects.filter(system="secret-two").update(text="Los gatos durmió.")
    assert "none for the present words of “secret-two”" in faults(study)


def test_the_gold_standard_is_saved_in_admin_and_travels_in_the_study_file(admin_client):
    study = draft(STUDY)
    url = page_url(study, "gold", Item.objects.get(key="a").pk)
    words = "Ella vio la la blanco casa Juan ."
    assert "5 errors" in admin_client.get(url).text
    assert "has changed since" in admin_client.post(url, {"wording": "Other", "work": TENSE}).text
    assert "1 error<" in admin_client.post(url, {"wording": words, "work": TENSE}, follow=True).text
    copy = load(dump(whole_draft(study)) | {"slug": "copy"}, replace=True)
    expected = {"correction": [{"words": words, "operations": [edit(1, "ve", "Tense")]}]}
    assert Item.objects.get(block__study=copy, key="a").gold == expected
    assert "Not done" in admin_client.post(url, {"forget": "yes"}, follow=True).text


def test_admin_shows_a_correction_beside_the_gold_standard(admin_client):
    visitor = Visitor(study := fixing()).submit().submit(ticked=[], work=TENSE)
    page = admin_client.get(page_url(study, "trial", 0, visitor.participant.code)).text
    assert "Ella ve la casa blanca de Juan." in page and page.count("Missed") == 4
    assert "corrections.jsonl" in admin_client.get(page_url(study, "data")).text


def test_a_spanish_study_has_spanish_causes():
    page = Visitor(fixing(language="es")).submit().html
    assert "Concordancia de género" in page and "Corregirla" in page


def test_missing_alignments_need_the_models_extra_or_a_choice(monkeypatch):
    monkeypatch.setattr(neural, "models_installed", lambda: False)
    study = draft(STUDY)
    Translation.objects.update(alignments=[])
    with pytest.raises(InputError, match="no word alignments"):
        publish(study)
    Task.objects.update(options={"propose_alignments": False})
    publish(study)


def test_missing_alignments_are_proposed_at_publishing(models_extra):
    study = draft(STUDY)
    Translation.objects.filter(passage__key="cats").update(alignments=[])
    publish(study)
    house, cats = (page.task.data["translations"][0]["links"] for page in study.versions.get().design.pages)
    assert [2, 2] in house and [1, 1] in cats


@everywhere
def test_the_examples_simulated_people_find_errors_better_than_they_name_them():
    study = example("correction")
    call_command("simulate", "correction", "-n", "20")
    scores = Report(load_dataset(study, simulated=True)).scores.query("analyzed")
    assert 0.6 < scores["classification"].mean() < 0.8 < scores["detection"].mean() < 0.97


def test_an_export_imports_again_with_its_measures(tmp_path):
    study = fixing()
    Visitor(study).submit().submit(ticked=[], work=TENSE).submit(ticked=2)
    export(study, tmp_path, only=["wide"])
    copy = fixing(slug="copy")
    call_command("import_responses", "copy", str(tmp_path / "wide.csv"))
    assert [(row["errors_correct"], row["errors_gold"]) for row in exported(copy, "trials")] == [
        ("1", "5"),
        ("0", "1"),
    ]
