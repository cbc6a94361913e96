"""Admin as a browser without JavaScript uses it."""

import re
from html import unescape
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.draft.drafts import whole_draft
from surveys.draft.rows import rows_of
from surveys.studyfile.dumping import dump
from surveys.versions.freezing import freeze


class Controls(HTMLParser):
    """What the forms in a page's content would send as they stand."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open, self.in_template = {}, None, False
        self.feed(html.partition("<main")[2])

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.in_template |= tag == "template"
        name, kind = attributes.get("name"), attributes.get("type")
        if self.in_template or kind in ("submit", "file"):
            return
        if tag == "input" and name and (kind not in ("checkbox", "radio") or "checked" in attributes):
            self.values.setdefault(name, []).append(attributes.get("value", "on" * (kind == "checkbox")))
        elif tag in ("textarea", "select"):
            self.open, self.text, self.options = name, "", []
        elif tag == "option":
            self.option, self.text = attributes, ""

    def handle_data(self, data):
        if self.open:
            self.text += data

    def handle_endtag(self, tag):
        self.in_template &= tag != "template"
        if self.open and tag == "option":
            self.options.append(("selected" not in self.option, self.option.get("value", self.text)))
        elif self.open and tag in ("textarea", "select"):
            chosen = [value for _, value in sorted(self.options, key=lambda option: option[0])[:1]]
            typed = [self.text.removeprefix("\n").replace("\n", "\r\n")]
            self.values.setdefault(self.open, []).extend(chosen if tag == "select" else typed)
            self.open = None


def submit(client, url, changes=()):
    return client.post(url, {**Controls(client.get(url).text).values, **dict(changes)}, follow=True)


def save(client, url, changes=()):
    response = submit(client, url, changes)
    assert response.redirect_chain, problems(response)
    return response


def upload(client, url, text, name="table.csv"):
    """The preview's address."""
    content = text if isinstance(text, bytes) else text.encode()
    return client.post(url, {"file": SimpleUploadedFile(name, content)}).url


def problems(response):
    found = re.findall(
        r'class="(?:errorlist|errornote|notice error|to-do)[^>]*>(.*?)</(?:ul|p)>', response.text, re.S
    )
    return unescape(re.sub(r"<[^>]+>", "", " ".join(found)))


def row(study, model, key):
    return rows_of(study, model).get(key=key)


def document(study):
    return dump(whole_draft(study))


def page_of(study, item, condition):
    """The item's first page as participants in that condition would get it."""
    pages = freeze(whole_draft(study))[0].pages
    return next(page for page in pages if (page.item, page.condition) == (item, condition))
