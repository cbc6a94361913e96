from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from tests.studies import example
from tests.visitors import Visitor

LOGGED_IN, REFUSED, LOCKED = 302, 200, 429


@pytest.fixture(autouse=True)
def accounts(django_user_model):
    for name in ("first", "second"):
        django_user_model.objects.create_user(name, password="right", is_staff=True)


def log_in(name, password="right", **meta):
    return Client().post("/admin/login/", {"username": name, "password": password}, **meta)


def mistype(times, **meta):
    return [log_in("first", "wrong", **meta).status_code for _ in range(times)]


def let_pass(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


def test_five_wrong_passwords_pause_that_name_at_that_address_alone():
    assert mistype(5) == [REFUSED] * 4 + [LOCKED]
    locked = log_in("first")
    assert locked.status_code == LOCKED and "15 minutes" in locked.text
    assert log_in("second").status_code == LOGGED_IN
    assert log_in("first", REMOTE_ADDR="192.0.2.1").status_code == LOGGED_IN


def test_the_pause_ends_on_time_even_for_someone_who_keeps_trying():
    mistype(5)
    let_pass(10)
    assert log_in("first").status_code == LOCKED
    let_pass(6)
    assert log_in("first").status_code == LOGGED_IN


def test_logging_in_forgives_earlier_mistakes():
    mistype(4)
    log_in("first")
    assert mistype(4) == [REFUSED] * 4


def test_behind_a_proxy_each_client_has_their_own_count(settings):
    settings.PROXIES = 1
    mistype(5, HTTP_X_FORWARDED_FOR="192.0.2.1")
    assert log_in("first", HTTP_X_FORWARDED_FOR="192.0.2.9, 192.0.2.1").status_code == LOCKED
    assert log_in("first", HTTP_X_FORWARDED_FOR="192.0.2.2").status_code == LOGGED_IN


def test_without_a_proxy_a_forwarded_address_is_not_believed():
    mistype(5)
    assert log_in("first", HTTP_X_FORWARDED_FOR="192.0.2.2").status_code == LOCKED


def test_participants_pages_never_pass_through_the_throttle(monkeypatch):
    throttled = []
    monkeypatch.setattr("axes.middleware.AxesMiddleware.__call__", lambda *call: throttled.append(call))
    Visitor(example()).submit()
    assert not throttled
