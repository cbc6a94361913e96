"""Whoever is half-way through a study before an upgrade finishes after it, as if there had been none."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tests.csvfiles import rows_of
from tests.rig.crowd import ask
from tests.rig.researcher import Researcher
from tests.rig.services import Site
from tests.upgrades.record import SECRET_KEY
from tests.upgrades.under_way import PAGES_DONE, SLUG, finish, submit

ARCHIVES = sorted(Path(__file__).parent.glob("under-way-*.tar.xz"))
TIMES = ("shown_at", "submitted_at", "seconds")
pytestmark = pytest.mark.usefixtures("linux")


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name)
def kept(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("under-way"), filter="data")
    return folder


@pytest.fixture
def notes(kept):
    return json.loads((kept / "notes.json").read_text())


def assert_exports_as_without_the_upgrade(site, kept, notes):
    site.run("export", SLUG, "--out", out := site.folder / "bundle")
    for row, recorded in zip(rows_of(out / "events.csv"), rows_of(kept / "events.csv"), strict=True):
        assert row.items() >= recorded.items()

    earlier_answers = 0
    for row, recorded in zip(rows_of(out / "answers.csv"), rows_of(kept / "answers.csv"), strict=True):
        if datetime.fromisoformat(recorded["submitted_at"]) < datetime.fromisoformat(notes["stopped_at"]):
            earlier_answers += 1
        elif recorded["question"] == "seconds_per_word":
            continue
        else:
            recorded = {name: value for name, value in recorded.items() if name not in TIMES}
        assert row.items() >= recorded.items()
    assert earlier_answers == sum(PAGES_DONE.values())
    people = rows_of(out / "participants.csv")
    assert {(row["stimulus_copies"], row["automated_browser"]) for row in people} == {("", "")}
    assert site.query("SELECT finished FROM surveys_tally") == [(len(PAGES_DONE),)]


def test_a_released_version_records_only_the_flags_that_its_consent_names(kept, notes, tmp_path):
    site = Site(tmp_path, TRUSTSURVEY_SECRET_KEY=SECRET_KEY)
    site.run("restore", kept / "backup")
    with site.server("--workers", 1) as server:
        assert "whether you paste text or leave the page" in ask(server.port, f"/s/{SLUG}/").html
        submit(server.port, notes["links"]["shuffled"], [{"q1": 1, "observed": "7,0,0,2,1"}])
    flags = "SELECT stimulus_copies, automated_browser FROM surveys_response WHERE pastes = 7"
    assert site.query(flags) == [(None, None)]


def test_the_first_release_is_kept():
    assert ARCHIVES[0].name == "under-way-0.1.0.tar.xz"


def test_people_finish_and_an_upload_still_waits_after_migrating(kept, notes, tmp_path):
    site = Site(tmp_path, TRUSTSURVEY_SECRET_KEY=SECRET_KEY)
    (site.folder / "data").mkdir()
    shutil.copy(kept / "trustsurvey.sqlite3", site.folder / "data")
    site.run("migrate")
    site.query("UPDATE workspace_upload SET created = datetime('now')")  # Or it has long expired.
    with site.server("--workers", 1) as server:
        assert finish(server.port, notes["links"]) == notes["pages"]
        researcher = Researcher(f"http://127.0.0.1:{server.port}", notes["account"])
        assert b"waiting-person" in researcher.fetch(notes["upload"])
    assert_exports_as_without_the_upgrade(site, kept, notes)


@pytest.mark.parametrize("database", [None, "postgresql"])
def test_people_finish_after_a_restore(kept, notes, tmp_path, database, request):
    site = Site(tmp_path, database and request.getfixturevalue(database), TRUSTSURVEY_SECRET_KEY=SECRET_KEY)
    site.run("restore", kept / "backup")
    with site.server("--workers", 1) as server:
        assert finish(server.port, notes["links"]) == notes["pages"]
    assert_exports_as_without_the_upgrade(site, kept, notes)
