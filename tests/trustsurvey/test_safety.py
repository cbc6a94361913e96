import logging
import socket
from urllib.parse import urlencode

import pytest
from django.http import HttpResponse
from django.test import Client

from surveys.models import Participant
from surveys.records import store
from tests.rig.crowd import ask, fill_in
from tests.rig.services import LINK
from tests.studies import example
from tests.visitors import ApplicationClient, Visitor
from trustsurvey import addresses
from trustsurvey.logs import WithoutSecrets
from trustsurvey.middleware import content_policy


@pytest.mark.parametrize("path", ["/s/trust-survey/", "/admin/login/", "/static/survey.css", "/nowhere/"])
def test_no_page_may_run_inline_or_foreign_script(db, path):
    example()
    client = ApplicationClient()
    rules = dict(rule.split(" ", 1) for rule in client.get(path)["Content-Security-Policy"].split("; "))
    assert rules.get("script-src", rules["default-src"]) == "'self'"
    assert rules["object-src"] == rules["base-uri"] == "'none'"


def test_a_view_may_set_its_own_policy(rf):
    view = content_policy(lambda request: HttpResponse(headers={"Content-Security-Policy": "sandbox"}))
    assert view(rf.get("/"))["Content-Security-Policy"] == "sandbox"


def test_a_crash_keeps_the_answers_and_logs_no_secret(db, monkeypatch, caplog):
    visitor = Visitor(example()).submit()
    token, visitor.client.raise_request_exception = visitor.participant.token, False
    caplog.handler.setFormatter(WithoutSecrets())
    with monkeypatch.context() as broken, caplog.at_level(logging.ERROR):
        broken.setattr(store, "save", lambda *arguments: {}[token])
        assert visitor.submit(q1=3, q2=2, q3=1).response.status_code == 500
    assert "KeyError" in caplog.text and token not in caplog.text
    assert visitor.submit().answers == {"mt_familiarity": 3, "ht_familiarity": 2, "mt_opinion": 1}


def test_refusals_are_pages_that_say_what_to_do(db, researcher_client):
    assert "TRUSTSURVEY_HOSTS" in Client().get("/admin/", HTTP_HOST="other.example").text
    assert "reload the page" in Client(enforce_csrf_checks=True).post("/admin/login/").text
    assert "You do not have access" in researcher_client.get("/admin/auth/user/").text
    many = Visitor(example()).submit().submit(**{f"x{number}": 1 for number in range(20_000)})
    assert many.response.status_code == 400 and "go back" in many.html


@pytest.mark.parametrize("path", ["/s/any/", "/p/any/", "/admin/login/"])
def test_a_strangers_large_body_is_refused_unread(db, path):
    assert ApplicationClient().post(path, CONTENT_LENGTH="2500001").status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ("Content-Length: 100\r\n\r\n{}", 400),
        ("Transfer-Encoding: chunked\r\n\r\n15\r\n{}\r\n0\r\n\r\n", 411),
    ],
    ids=["cut short", "chunked"],
)
def test_a_form_that_does_not_arrive_whole_is_neither_stored_nor_acknowledged(site, headers, status):
    form = "page=0&q1=3&q2=2&q3=1"
    with site.server("--workers", 1) as server:
        _, link, _ = ask(server.port, LINK, urlencode(fill_in(ask(server.port, LINK)[2])))
        start = (
            f"POST {link} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        )
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            connection.sendall((start + headers.format(form)).encode())
            if status == 400:
                connection.shutdown(socket.SHUT_WR)
            assert connection.recv(12) == b"HTTP/1.1 %d" % status
        assert site.query("SELECT count(*) FROM surveys_response") == [(0,)]
        assert ask(server.port, link, form)[0] == 303
        assert site.query("SELECT count(*) FROM surveys_response") == [(1,)]


def test_a_researcher_may_upload_more_but_not_without_end(researcher_client):
    sizes = {"50000000": 200, "200000000": 413}
    post = researcher_client.generic
    assert {size: post("POST", "/health/", CONTENT_LENGTH=size).status_code for size in sizes} == sizes


def test_someone_over_the_joins_limit_keeps_their_form_and_gets_in_next_minute(db, settings, monkeypatch):
    settings.JOINS_PER_MINUTE = 1
    monkeypatch.setattr(addresses, "minute_now", lambda: 1)
    visitor = Visitor(study := example()).submit()
    visitor.client.cookies.clear()
    assert visitor.open(f"/s/{study.slug}/").submit().response.status_code == 429
    assert Participant.objects.count() == 1
    monkeypatch.setattr(addresses, "minute_now", lambda: 2)
    assert visitor.submit().url.startswith("/p/") and Participant.objects.count() == 2


@pytest.mark.parametrize(("proxies", "expected"), [(0, "peer"), (1, "near"), (2, "far")])
def test_only_declared_proxies_are_believed(rf, settings, proxies, expected):
    settings.PROXIES = proxies
    request = rf.get("/", REMOTE_ADDR="peer", HTTP_X_FORWARDED_FOR="forged, far, near")
    assert addresses.client_address(request) == expected
    assert addresses.client_address(rf.get("/", REMOTE_ADDR="peer")) == "peer"


def test_an_ipv6_network_counts_as_one_address(monkeypatch):
    monkeypatch.setattr(addresses, "minute_now", lambda: 1)
    count = addresses.PerMinute().count
    assert [count(address) for address in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")] == [1, 2, 1]
