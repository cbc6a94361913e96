"""The files in deploy/, with real nginx and TLS on loopback."""

import http.client
import re
import ssl
from urllib.parse import urlencode
from urllib.request import HTTPSHandler

import pytest

from tests.conftest import program
from tests.rig import ROOT
from tests.rig.crowd import Crowd, fill_in
from tests.rig.researcher import Researcher, new_account
from tests.rig.services import LINK, Nginx

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Deployment:
    def __init__(self, site, server, nginx):
        self.site, self.server, self.nginx = site, server, nginx
        self.tls = ssl.create_default_context(cafile=nginx.certificate)

    def ask(self, path, form=None, headers=FORM, source="127.0.0.1"):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.nginx.port, context=self.tls, source_address=(source, 0)
        )
        connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        connection.close()
        return reply


@pytest.fixture(scope="module")
def deployed(prepared, tmp_path_factory):
    program("nginx"), program("openssl")
    site = prepared.copy(tmp_path_factory.mktemp("deployed"))
    documented = dict(re.findall(r"^(\w+)=(.*)", (ROOT / "deploy/trustsurvey.env").read_text(), re.MULTILINE))
    site.environment = {**documented, **site.environment, "TRUSTSURVEY_JOINS_PER_MINUTE": "5"}
    with site.server("--workers", 1) as server, Nginx(site.folder, [server]) as nginx:
        yield Deployment(site, server, nginx)


def test_the_deployment_check_is_clean(deployed):
    assert "no issues" in deployed.site.run("check", "--deploy", "--fail-level", "WARNING")


def test_plain_http_leads_to_https(deployed):
    for port in (deployed.nginx.plain_port, deployed.server.port):
        (connection := http.client.HTTPConnection("127.0.0.1", port)).request("GET", LINK)
        assert connection.getresponse().headers["Location"].startswith("https://127.0.0.1")
        connection.close()


def test_pages_carry_the_security_headers(deployed):
    reply = deployed.ask(LINK)
    assert reply.status == 200 and "max-age=" in reply.headers["Strict-Transport-Security"]
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
    cookie = deployed.ask(LINK, fill_in(reply.text), source="127.0.0.4").headers["Set-Cookie"]
    assert "Secure" in cookie and "HttpOnly" in cookie
    assert deployed.ask(LINK, headers={"Host": "other.example"}).status == 400
    assert deployed.ask("/health/", headers={"Host": "other.example"}).text == "ok\n"
    assert deployed.ask("/static/survey.css").status == 200


def test_a_researcher_logs_in_and_downloads_more_often_than_there_are_threads(deployed):
    address = f"https://127.0.0.1:{deployed.nginx.port}"
    researcher = Researcher(address, new_account(deployed.site), HTTPSHandler(context=deployed.tls))
    for _ in range(10):
        assert b"participant,group" in researcher.fetch("/admin/surveys/study/1/data/download/?part=wide")


def test_no_log_holds_a_secret_link_a_recruiter_id_or_an_address(deployed):
    crowd = Crowd(deployed.nginx.port, f"{LINK}?PROLIFIC_PID=recruited-person", tls=deployed.tls).run(1, 1)
    assert crowd.finished == 1
    token = crowd.acknowledged[0].link.split("/")[2]
    for path in (f"/p/{token}", f"/p/{token}/x", f"/P/{token}/", f"/{token}", f"/p/{token}/withdraw/"):
        deployed.ask(path, source="127.0.0.5")
    deployed.ask(f"/p/{token}/", {}, {"Content-Length": "3000000"}, source="127.0.0.5")
    logs = "".join(log.read_text() for log in deployed.site.folder.glob("*.log"))
    assert "POST /p/[hidden] 303" in logs and "Not Found" in logs
    assert not re.search(rf"{token}|recruited-person|127\.0\.0\.5", logs)


def test_the_joins_limit_follows_the_real_address_whatever_the_client_claims(deployed):
    form = {"nonce": "none"}
    forged = [{**FORM, "X-Forwarded-For": f"192.0.2.{number}"} for number in range(12)]
    # Twelve, so that six fall in one minute even if it turns meanwhile.
    assert 429 in [deployed.ask(LINK, form, headers, source="127.0.0.2").status for headers in forged]
    assert (
        deployed.ask(LINK, form, {**FORM, "X-Forwarded-For": "127.0.0.2"}, source="127.0.0.3").status == 200
    )


def test_while_the_server_restarts_nginx_asks_for_patience_and_the_same_form_then_works(deployed):
    form = fill_in(deployed.ask(LINK).text)
    deployed.server.kill()
    away = deployed.ask(LINK, form)
    deployed.server.start()
    assert away.status == 502 and "Your answers are not lost" in away.text
    assert deployed.ask(LINK, form).status == 303
