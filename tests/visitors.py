"""A participant without JavaScript, on Django's test client."""

import threading
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.db import connections
from django.test import Client

from surveys.models import Participant


class FirstForm(HTMLParser):
    """The hidden values and the choices in a page's first form."""

    def __init__(self, html):
        super().__init__()
        self.hidden, self.choices, self.forms, self.select = {}, {}, 0, None
        self.action = ""
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "form" and attributes.get("method") == "post":
            self.forms += 1
            self.action = attributes.get("action", "") if self.forms == 1 else self.action
        if self.forms != 1:
            return
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "select":
            self.select = name
        elif tag == "option" and attributes["value"]:
            self.choices.setdefault(self.select, []).append(attributes["value"])
        elif kind == "hidden":
            self.hidden[name] = attributes["value"]
        elif kind in ("radio", "checkbox"):
            self.choices.setdefault(name, []).append(attributes["value"])


class Visitor:
    def __init__(self, study, query=""):
        self.client = Client(enforce_csrf_checks=True)
        self.open(f"/s/{study.slug}/{query}")

    def open(self, url):
        self.url = url
        return self._arrive(self.client.get(url))

    def _arrive(self, response):
        while response.status_code == 303:
            self.url = response["Location"]
            response = self.client.get(self.url)
        self.response, self.html = response, response.content.decode()
        self.form = FirstForm(self.html)
        return self

    def submit(self, **answers):
        """Questions that are not named get their first option."""
        first = {name: values[0] for name, values in self.form.choices.items()}
        return self._arrive(
            self.client.post(urljoin(self.url, self.form.action), {**self.form.hidden, **first, **answers})
        )

    def finish(self):
        for _ in range(100):
            if not self.form.hidden:
                return self
            self.submit()
        raise AssertionError("The study does not end.")

    @property
    def participant(self):
        return Participant.objects.get(token=self.url.split("/")[2])

    @property
    def answers(self):
        return {
            name: value for page in self.participant.responses.all() for name, value in page.answers.items()
        }


def at_once(calls):
    """Runs each call in a thread with its own database connection, all released together."""
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            start.wait()
            return call()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
