import os
import re
import signal
from urllib.error import HTTPError

import pytest

from tests.rig.crowd import Crowd
from tests.rig.processes import free_port, is_listening, wait_until
from tests.rig.researcher import Researcher
from tests.rig.services import LINK, Site

pytestmark = pytest.mark.usefixtures("linux")


def refusal(site, *arguments):
    result = site.attempt(*arguments, timeout=120)
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_the_help_and_the_version_are_the_products_own_in_any_locale(tmp_path):
    site = Site(tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert re.match(r"TrustSurvey \d", site.run("--version"))
    assert re.search(r"^TrustSurvey .*\n  backup .*\n  migrate ", site.run("--help"), re.DOTALL)
    assert "“nothing”" in refusal(site, "load_study", "nothing")


@pytest.mark.parametrize("command", ["serve", "load_study trust-survey", "export x --out x", "backup x"])
def test_a_fresh_data_folder_asks_for_migrate(tmp_path, command):
    port = ["--port", free_port()] if command == "serve" else []
    assert "Run `trustsurvey migrate`" in refusal(Site(tmp_path), *command.split(), *port)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/x", "DATABASE_URL must look like"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1:port/x", "DATABASE_URL must look like"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1:{closed}/x", "Cannot use the database"),
        ("TRUSTSURVEY_DATA", f"{__file__}/below", "Cannot write to the data folder"),
        ("TRUSTSURVEY_PROXIES", "yes", "TRUSTSURVEY_PROXIES must be a whole number"),
    ],
)
def test_a_bad_setting_is_one_message_without_the_password(tmp_path, name, value, cause):
    site = Site(tmp_path, **{name: value.format(closed=free_port())})
    message = refusal(site, "serve", "--port", free_port())
    assert cause in message and "hunter2" not in message


def test_a_second_server_is_refused_the_port(site):
    with site.server() as server:
        assert "Address already in use" in refusal(site, "serve", "--port", server.port)


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_stopping_the_parent_frees_the_port(site, stop):
    with site.server() as server:
        assert Crowd(server.port, LINK).run(2, 2).finished == 2
        family = server.family()
        os.kill(server.process.pid, getattr(signal, stop))
        server.process.wait(30)
        wait_until(lambda: not is_listening(server.port), f"the workers among {list(family)} to end", 30)
    assert "Traceback" not in server.log.read_text()


def test_a_repeated_demo_keeps_what_was_done_and_prints_a_password_that_works(tmp_path):
    site = Site(tmp_path)
    counts = "SELECT (SELECT count(*) FROM surveys_study), (SELECT count(*) FROM surveys_version), count(*)"
    states = []
    for _ in range(2):
        with site.server(command="demo") as server:
            wait_until(lambda: "Data folder" in server.log.read_text(), "the links")
            printed = dict(re.findall(r"  (\w[\w ]+): +(\S+)", server.log.read_text()))
            account = {"username": printed["Username"], "password": printed["Password"]}
            researcher = Researcher(printed["Admin link"].removesuffix("/admin/"), account)
            assert printed["Study link"] == researcher.address + LINK
            if not states:
                assert Crowd(server.port, LINK).run(1, 1).finished == 1
                site.query("UPDATE surveys_study SET title = 'Renamed', state = 'paused'")
            assert b"Renamed" in researcher.fetch("/")
            assert b"paused" in researcher.fetch(LINK)
            with pytest.raises(HTTPError, match="404"):
                researcher.fetch(f"/p/{'ab' * 16}/misspelt")
            states.append(site.query(f"{counts} FROM surveys_participant GROUP BY origin ORDER BY origin"))
        assert "Not Found: /p/[hidden]/misspelt" in server.log.read_text()
    assert states[0] == states[1] and len(states[0]) == 2
