"""The participants' lane skips most middleware, and must still answer as the whole site does."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.studies import example
from tests.visitors import ApplicationClient, Visitor

pytestmark = pytest.mark.django_db
# Only the whole site sends these. The policy's `frame-ancestors` forbids framing in both.
NOT_IN_THE_LANE = {"Content-Length", "X-Frame-Options"}


def seen(response):
    headers = {name: value for name, value in response.items() if name not in NOT_IN_THE_LANE}
    return response.status_code, headers, response.content


def test_the_lane_sends_the_whole_sites_headers_for_each_scheme(settings):
    url = Visitor(example()).submit().url
    settings.SECURE_HSTS_SECONDS = 60
    lane, site = ApplicationClient(), Client()
    for secure in (False, True, False):
        for method in ("GET", "POST", "PUT"):
            in_lane = lane.generic(method, url, secure=secure)
            assert seen(in_lane) == seen(site.generic(method, url, secure=secure))
            assert ("Strict-Transport-Security" in in_lane) == secure


def test_an_allowed_host_lets_no_other_in():
    url, lane = Visitor(example()).submit().url, ApplicationClient()
    hosts = ["localhost", "localhost", "other.invalid", "other.invalid", "", "localhost"]
    statuses = [lane.get(url, headers={"Host": host}).status_code for host in hosts]
    assert statuses == [200, 200, 400, 400, 400, 200]


def test_a_step_meets_no_session_account_or_login_throttle():
    visitor = Visitor(example()).submit()
    visitor.client.cookies["sessionid"] = "a" * 32
    with CaptureQueriesContext(connection) as queries:
        assert visitor.submit().form.hidden["page"] == "1"
    assert not [query for query in queries if re.search("axes_|auth_|django_session", query["sql"])]
    assert "Vary" not in visitor.response
