"""Importing a later export of the same survey, and undoing an import."""

import io
import random
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from analysis.errors import InputError
from analysis.tables import File
from surveys.draft.deleting import delete_study
from surveys.importing.responses import check_responses
from surveys.models import Import, Measured, Question, Study, Summary
from surveys.participant.withdrawal import withdraw
from surveys.records.imports import undo_import
from surveys.recruiting.identities import purge_ids
from surveys.review.intake import store_import
from surveys.review.publishing import publish
from tests.surveys.exporting.helpers import as_csv, exported, import_file, picked
from tests.surveys.importing.helpers import TRUST, asking, block, with_blocks
from tests.surveys.recruiting.helpers import url
from workspace.jobs import housekeeping
from workspace.models import Upload

pytestmark = pytest.mark.django_db
NOTE = {"key": "note", "kind": "text", "text": "Anything else?"}
IDS = [f"5f1c0ffee5f1c0ffee5f1c{number:02}" for number in range(6)]
FIRST = "participant,trust,note\na,1,one\nb,2,\nc,3,secret\n"
LATER = "participant,trust,note\na,1,one\nb,2,two\nc,3,secret\nd,1,four\n"
WITH_IDS = f"participant,trust,note,PROLIFIC_PID\na,1,one,{IDS[0]}\nb,2,,{IDS[1]}\nc,3,secret,{IDS[2]}\n"


@pytest.fixture
def survey(researcher):
    study = asking([TRUST], [NOTE])
    Study.objects.update(state="closed", owner=researcher)
    study.refresh_from_db()
    return study


def people(study):
    return picked(exported(study), "participant status trust note")


def ids(study):
    return list(study.participants.values_list("recruiter_id", flat=True))


def erase(study, code):
    withdraw(study.participants.get(code=code))


def undo(study, *arguments):
    call_command("undo_import", study.slug, *map(str, arguments), stdout=(printed := io.StringIO()))
    return printed.getvalue()


def everything_stored():
    housekeeping.delete_expired()  # As the job worker does within seconds.
    models = [*apps.get_app_config("surveys").get_models(), *apps.get_app_config("workspace").get_models()]
    return str([list(each.objects.values()) for each in models if each.__name__ != "Version"])


def test_a_later_export_skips_the_erased_completes_the_partial_and_adds_the_new(survey, run_import):
    run_import(survey, FIRST)
    erase(survey, "c")
    printed = run_import(survey, LATER)
    for line in ("Imported 1 participant.", "completed: 1.", "skipped: 1 participant (line 4)", "again: 1 "):
        assert line in printed
    assert people(survey) == [
        ("a", "complete", "1", "one"),
        ("b", "complete", "2", "two"),
        ("c", "withdrawn", "", ""),
        ("d", "complete", "1", "four"),
    ]
    assert "1 participant added, 1 partial response completed" in survey.log.first().action


def test_an_older_export_takes_nothing_away(survey, run_import):
    run_import(survey, LATER)
    assert "not added again: 3 participants" in run_import(survey, FIRST)
    assert people(survey)[1] == ("b", "complete", "2", "two")


def test_trials_order_and_times_are_completed_and_taken_back(run_import):
    study = with_blocks(block([TRUST]))
    first = "participant,item,position,trust,seconds,submitted_at\np,c,1,3,4.5,2026-01-01T10:00:00Z\n"
    run_import(study, first)
    before = [exported(study, part) for part in ("trials", "participants", "answers")]
    run_import(study, first + "p,b,2,2,6,2026-01-01T10:01:00Z\np,a,3,1,7,2026-01-01T10:02:00Z\n")
    assert picked(exported(study, "trials"), "item seconds") == [("c", "4.5"), ("b", "6"), ("a", "7")]
    person = study.participants.get()
    assert (person.status, person.ended_at.isoformat()) == ("complete", "2026-01-01T10:02:00+00:00")
    Measured.objects.create(participant=person, trials="{}")
    Summary.objects.create(study=study, kind="curves", simulated=False)
    undo(study, 2)
    assert not Measured.objects.exists() and not Summary.objects.exists()
    assert [exported(study, part) for part in ("trials", "participants", "answers")] == before


def test_a_later_export_is_compared_under_todays_names(survey, run_import):
    run_import(survey, FIRST)
    Question.objects.filter(key="note").update(key="remark")
    publish(survey, pool=True)
    run_import(survey, LATER.replace("note", "remark"))
    assert picked(exported(survey), "remark") == [("one",), ("two",), ("secret",), ("four",)]


def test_ids_are_filled_in_and_taken_back(survey, run_import):
    run_import(survey, WITH_IDS, "--map", "recruiter_id=")
    erase(survey, "c")
    assert "Recruiter IDs filled in: 2." in run_import(survey, WITH_IDS)
    assert ids(survey) == [*IDS[:2], ""]
    undo(survey, 2)
    assert ids(survey) == ["", "", ""]


def test_purged_ids_do_not_come_back(survey, run_import, researcher):
    run_import(survey, WITH_IDS)
    purge_ids(survey, researcher)
    assert "not stored again: 3." in run_import(survey, WITH_IDS)
    assert ids(survey) == ["", "", ""]


@pytest.mark.parametrize("shown", ["private", "exported"])
@pytest.mark.parametrize("later", [f"{IDS[0]},2,other", "R_1,1,one"])
def test_a_row_that_may_be_someone_whose_name_was_purged_is_refused(
    survey, run_import, researcher, shown, later
):
    run_import(survey, f"participant,trust,note\n{IDS[0]},1,one\n", "--recruiter-ids", shown)
    purge_ids(survey, researcher)
    with pytest.raises(InputError, match="impossible to tell whether the person on line 2"):
        run_import(survey, f"participant,trust,note\n{later}\n")
    assert "Imported 1 participant." in run_import(survey, "participant,trust,note\nstranger,3,new\n")


def test_a_hidden_name_is_found_when_ids_are_shown_or_another_column_names_people(survey, run_import):
    run_import(survey, text := f"participant,trust,note\n{IDS[0]},1,one\n")
    run_import(survey, text, "--recruiter-ids", "exported")
    run_import(survey, f"participant,PROLIFIC_PID,trust,note\nR_1,{IDS[0]},1,one\n")
    assert survey.participants.count() == 1


def test_people_numbered_by_row_are_found_again_unless_rows_have_moved(survey, run_import):
    rows = [f"2026/01/0{n} 10:00:00,Mid,text {n}\n" for n in (1, 2, 3)]
    header, tool = "Timestamp,Do you trust it?,Anything else?\n", ("--tool", "google_forms")
    run_import(survey, header + "".join(rows[:2]), *tool)
    erase(survey, "1")
    with pytest.raises(InputError, match=r"“2” is already stored.*must not be sorted or deleted"):
        run_import(survey, header + "".join(rows[1:]), *tool)
    run_import(survey, header + "".join(rows), *tool, "--group", "all")
    assert [note for *_, note in people(survey)] == ["", "text 2", "text 3"]


def test_someone_erased_while_the_file_is_checked_stays_erased(survey, run_import):
    run_import(survey, FIRST)
    checked = check_responses(survey, File("later.csv", LATER.encode()))
    erase(survey, "b")
    with pytest.raises(InputError, match="changed meanwhile"):
        store_import(checked)
    assert [note for *_, note in people(survey)] == ["one", "", "secret"]


def test_an_import_that_a_later_one_built_on_is_undone_after_it(survey, run_import):
    run_import(survey, FIRST)
    run_import(survey, LATER)
    assert "Import 2" in undo(survey) and "removes 1 participant" in undo(survey, 2, "--dry-run")
    with pytest.raises(InputError, match="First undo import 2"):
        undo(survey, 1)
    erase(survey, "c")
    undo(survey, 2)
    undo(survey, 1)
    with pytest.raises(InputError, match="undone already"):
        undo(survey, 1)
    assert "Erased earlier, and skipped: 1" in run_import(survey, FIRST)
    undo(survey, 3)
    delete_study(survey)
    assert not Study.objects.exists()


def test_admin_shows_what_goes_and_logs_who_undid_it(survey, client, researcher):
    client.force_login(researcher)
    file = SimpleUploadedFile("theirs.csv", FIRST.encode())
    client.post(client.post(url(survey, "data_import"), {"file": file}).url, {"confirm": "1"})
    address = url(survey, "data_import_undo", 1)
    assert address in client.get(url(survey, "data")).text
    assert "removes 3 participants, with their answers: a, b" in client.get(address).text
    assert b"secret" in client.get(url(survey, "data_download"), {"part": "wide"}).getvalue()
    assert "Undid import 1" in client.post(address, {"confirm": "yes"}, follow=True).text
    assert "secret" not in everything_stored()
    assert people(survey) == []
    assert [entry.user for entry in survey.log.all()[:2]] == [researcher, researcher]


@pytest.mark.parametrize("from_first_release", [False, True])
def test_a_refused_upload_does_not_survive_a_purge(survey, client, researcher, from_first_release):
    client.force_login(researcher)
    file = SimpleUploadedFile("theirs.csv", f"participant,trust\n{IDS[0]},wrong\n".encode())
    refused = client.post(client.post(url(survey, "data_import"), {"file": file}).url, {"confirm": "1"})
    assert "Nothing was imported" in refused.text and Upload.objects.exists()
    if from_first_release:
        Upload.objects.update(content_type=None, object_id=None, personal=False)
        migrate("workspace.migrations.0005_earlier_uploads", "mark_as_personal")
    purge_ids(survey, researcher)
    assert not Upload.objects.exists() and IDS[0] not in everything_stored()


def migrate(module, function):
    getattr(import_module(module), function)(apps, SimpleNamespace(connection=connection))


def test_the_first_releases_imports_are_undone_as_one_and_its_purge_is_known(survey, run_import, researcher):
    run_import(survey, FIRST)
    run_import(survey, text := f"participant,trust,note\n{IDS[0]},1,x\n")
    purge_ids(survey, researcher)
    Import.objects.all().delete()
    survey.participants.update(id_trace="")
    migrate("surveys.migrations.0019_earlier_imports", "list_imports")
    with pytest.raises(InputError, match="impossible to tell"):
        run_import(survey, text)
    assert "4 participants added" in undo(survey, 1)
    assert people(survey) == []


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_doubles_anyone_or_brings_back_what_was_erased(researcher, seed):
    survey = asking([{"key": "who", "kind": "text", "text": "Who?"}], [NOTE])
    survey.state = "closed"
    chance, named_by_id = random.Random(seed), seed % 2
    # Each import that stands, with the answers from before it.
    standing, erased, moment, was_purged = [], set(), 1, False

    def answers():
        """Return the stored answers by person. Each one's first answer says who they are."""
        found = {}
        for person in survey.participants.exclude(status="withdrawn"):
            given = {name: value for page in person.responses.all() for name, value in page.answers.items()}
            assert given["who"] not in found
            found[given["who"]] = given
        return found

    for _ in range(14):
        step, before = chance.choice(["import"] * 3 + ["erase", "purge", "undo", "undo"]), answers()
        if step == "import":
            moment = min(moment + chance.randrange(2), len(IDS))
            # The newest person in each export has not finished.
            rows = [[IDS[n], f"who-{n}.", "done" if n < moment - 1 else ""] for n in range(moment)]
            if named_by_id:
                file = as_csv(["participant", "who", "note"], *rows)
            else:
                rows = [[f"R_{n}", *row] for n, row in enumerate(rows)]
                file = as_csv(["participant", "recruiter_id", "who", "note"], *rows)
            try:
                if import_file(survey, file).changes_anything():
                    standing.append((survey.imports.count(), before))
            except InputError:
                assert named_by_id and was_purged and answers() == before
            else:
                expected = {who: note for *_, who, note in rows if who not in erased}
                assert {who: given.get("note", "") for who, given in answers().items()} == expected
        elif step == "erase" and before:
            erased.add(who := chance.choice(sorted(before)))
            withdraw(next(p for p in survey.participants.all() if who in str([*p.responses.values()])))
        elif step == "purge":
            was_purged = bool(purge_ids(survey, researcher)) or was_purged or bool(erased)
            assert "1c0ffee" not in everything_stored() and "'id-" not in everything_stored()
        elif step == "undo" and standing:
            number, earlier = standing.pop()
            undo_import(survey, number, researcher)
            assert answers() == {who: given for who, given in earlier.items() if who not in erased}
        stored = everything_stored()
        assert not any(who in stored for who in erased)
    for number, _ in reversed(standing):
        undo_import(survey, number, researcher)
    assert not survey.participants.exists()
