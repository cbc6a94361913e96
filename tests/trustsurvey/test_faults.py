"""The fault harness, with a small crowd."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import program
from tests.rig import faults
from tests.rig.audit import audit
from tests.rig.crowd import Crowd
from tests.rig.researcher import Researcher, new_account
from tests.rig.services import LINK, STUDY, Site

# They pause, or so few could finish before the fault strikes.
LOAD = faults.Load(participants=48, at_once=8, strikes=1, pause=0.03)
SOUND = (48 * 12, 0, 0, 0, [16, 16, 16], 0)


@pytest.mark.parametrize("fault", [faults.killed_server, faults.full_disk])
def test_the_embedded_database_keeps_what_was_acknowledged(site, fault):
    program("prlimit")
    crowd = fault(site, LOAD)
    assert crowd.failures and audit(site, crowd) == SOUND


def test_a_crash_of_postgresql_loses_nothing_and_the_retry_page_keeps_the_answers(postgresql, tmp_path):
    site = Site(tmp_path, postgresql).with_study()
    crowd = faults.crashed_database(site, LOAD)
    assert list(crowd.failures) == ["HTTP 503"] and audit(site, crowd) == SOUND


def test_nobody_notices_when_one_of_two_servers_dies(postgresql, tmp_path):
    program("nginx"), program("openssl")
    site = Site(tmp_path, postgresql).with_study()
    crowd = faults.one_of_two_killed(site, LOAD)
    assert not crowd.failures and audit(site, crowd) == SOUND


def test_admin_and_the_health_check_recover_with_the_database(postgresql, tmp_path):
    site = Site(tmp_path, postgresql).with_study()
    with site.server("--workers", 1) as server:
        researcher = Researcher(f"http://127.0.0.1:{server.port}", new_account(site))
        postgresql.kill()
        try:
            with pytest.raises(OSError, match="503"):
                researcher.fetch("/health/")
        finally:
            postgresql.start()
        assert researcher.fetch("/health/") == b"ok\n"
        researcher.fetch("/admin/")
        postgresql.kill()
        postgresql.start()
        assert b"Reading translated news" in researcher.fetch("/admin/")


def test_the_audit_notices_each_kind_of_damage(site):
    with site.server() as server:
        crowd = Crowd(server.port, LINK).run(3, 3)
    first = "participant_id = 1 AND position"
    site.query(f"UPDATE surveys_response SET answers = '{{}}' WHERE {first} = 1")
    site.query(f"UPDATE surveys_response SET shown_at = NULL WHERE {first} = 2")
    site.query(f"UPDATE surveys_response SET position = 11 WHERE {first} = 10")
    site.query("UPDATE surveys_tally SET finished = 0 WHERE id = 1")
    assert audit(site, crowd) == (36, 2, 1, 1, [1, 1, 1], 1)


@pytest.mark.parametrize("embedded", [True, False])
def test_an_export_and_a_backup_during_collection_each_hold_one_moment(request, site, tmp_path, embedded):
    site = site if embedded else Site(tmp_path, request.getfixturevalue("postgresql")).with_study()

    def save():
        site.run("backup", tmp_path / "backup")
        site.run("export", STUDY, "--out", tmp_path / "live", "--only", "participants", "--only", "wide")

    with site.server() as server, ThreadPoolExecutor(1) as pool:
        Crowd(server.port, LINK).run(2, 2)
        saving = pool.submit(save)
        crowd = Crowd(server.port, LINK, pause=0.02).run(8, 5000, until=saving.done)
    saving.result()
    assert not crowd.failures

    people, wide = (
        list(csv.DictReader((tmp_path / "live" / name).read_text("utf-8-sig").splitlines()))
        for name in ("participants.csv", "wide.csv")
    )
    assert any(person["status"] == "incomplete" for person in people)
    answers_by_page = [3, *[3, 2] * 5]
    for person, row in zip(people, wide, strict=True):
        given = [name for name, value in row.items() if value and name.startswith(("mt_", "ht_", "t"))]
        assert len(given) == sum(answers_by_page[: int(person["pages"])])

    (restored := Site(tmp_path)).run("restore", tmp_path / "backup")
    pages = "(SELECT count(*) FROM surveys_response WHERE participant_id = p.id)"
    progress = restored.query(f"SELECT position, {pages} FROM surveys_participant p")
    assert all(position == saved for position, saved in progress) and min(progress) < (11, 11)
