import json
import re
from html import unescape

from django.core.management import call_command

from tests.csvfiles import rows_of
from tests.studies import published

STUDY = """
    format: 1
    slug: edited
    title: Edited
    blocks:
      - key: main
        stages:
          - key: work
            show_source: true
            tasks: [{kind: post_editing}]
        items:
          - {key: a, passage: p, translation: mt}
          - {key: b, passage: p, translation: mt}
    stimuli:
      passages:
        - key: p
          source: The black cat sleeps
          reference: El gato negro duerme
          target_language: es
          translations: [{system: mt, text: El gato}]
"""
OPEN = [0, "open", {"text": "El gato"}]
KEY = [1500, "key", {"kind": "letter"}]
EDIT = [1501, "edit", {"at": 7, "removed": "", "text": "s", "how": "insertText"}]
SUBMIT = [2000, "submit", {}]


def edited(**settings):
    return published(STUDY, **settings)


def batch(*events, start=0, sitting="one"):
    return {"sitting": sitting, "start": start, "events": events}


def send(visitor, *batches, page=0, body=None):
    address = f"{visitor.url}task/?page={page}"
    return visitor.client.post(address, body or json.dumps(batches), content_type="text/plain").status_code


def script_settings(html):
    return json.loads(unescape(re.search(r'data-settings="([^"]*)"', html)[1]))


def exported(folder, slug="edited", **options):
    """The rows of trials.csv and of events.csv."""
    call_command("export", slug, out=str(folder), **options)
    return rows_of(folder / "trials.csv"), rows_of(folder / "events.csv")
