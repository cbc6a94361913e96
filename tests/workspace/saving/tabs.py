"""A page that stays open while others work."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from threading import Barrier

from django.db import connections
from django.test import Client

from tests.surveys.admin.pages import Controls


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def posting_forms(html):
    return re.findall(r'<form[^>]*method="post".*?</form>', html.partition("<main")[2], re.S)


class Tab:
    """Holds the first form of a page that has the words `holding`. None as a value unticks a box."""

    def __init__(self, client, url, holding="data-guard"):
        self.client, self.url, self.holding = client, url, holding
        self.show(client.get(url))

    def show(self, page):
        self.page = page
        if found := [form for form in posting_forms(page.text) if self.holding in form]:
            self.values = Controls(f"<main>{found[0]}").values
            action = re.match(r'<form[^>]* action="([^"]+)"', found[0])
            self.action = unescape(action[1]) if action else self.url

    def send(self, changes=(), client=None):
        """A page that comes back replaces this one. After a redirect, this one is left to go Back to."""
        values = {name: value for name, value in (self.values | dict(changes)).items() if value is not None}
        response = (client or self.client).post(self.action, values)
        if response.status_code == 200:
            self.show(response)
        return response

    def save(self, changes=()):
        response = self.send(changes)
        assert response.status_code == 302, re.findall(r'class="error.{300}', response.text, re.S)
        return response


def notes(page):
    """The values in each note on a clash."""
    found = re.findall(r'<dl class="clash">(.*?)</dl>', page.text, re.S)
    return [[unescape(value) for value in re.findall(r"<dd[^>]*>(.*?)</dd>", note, re.S)] for note in found]


def at_once(*calls):
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))
