"""People who are half-way through a study, and an upload that waits, at the moment of an upgrade."""

import json
import re
import shutil
from datetime import UTC, datetime
from urllib.parse import urlencode

from tests.rig.crowd import FINISHED, ask
from tests.rig.researcher import Researcher, new_account

SLUG = "under-way"
STUDY = f"""
format: 1
slug: {SLUG}
title: Under way
consent: Please agree.
blocks:
  - key: rating
    shuffle_items: true
    stages:
      - key: rate
        title: Passage {{item_number}} of {{item_count}}
        show_source: true
        questions:
          - {{key: pick, kind: choice, text: Pick, options: [A, B, C, D], shuffle_options: true}}
      - key: explain
        questions:
          - {{key: why, text: Why B?, options: [X, Y], shown_if_question: pick, shown_if_answers: [2]}}
    items: [{{key: a, passage: a}}, {{key: b, passage: b}}, {{key: c, passage: c}}, {{key: d, passage: d}}]
  - key: editing
    stages:
      - key: work
        show_source: true
        tasks: [{{kind: post_editing}}]
    items: [{{key: e, passage: e, translation: mt}}]
endings: [{{kind: complete, code: DONE77}}]
stimuli:
  passages:
    - {{key: a, source: Source a}}
    - {{key: b, source: Source b}}
    - {{key: c, source: Source c}}
    - {{key: d, source: Source d}}
    - {{key: e, source: Source e, target_language: es, translations: [{{system: mt, text: El gato}}]}}
"""
UPLOADED = "participant,group,a_pick\nwaiting-person,all,3\n"

OPEN = [0, "open", {"text": "El gato"}]
TYPED = [
    [1500, "key", {"kind": "letter"}],
    [1501, "edit", {"at": 7, "removed": "", "text": "s", "how": "insertText"}],
]
EVENTS_SO_FAR = [{"sitting": "one", "start": 0, "events": [OPEN, *TYPED]}]
LAST_EVENTS = [{"sitting": "one", "start": 3, "events": [[2000, "submit", {}]]}]
# Everyone answers alike. Picking B (2) brings up the page that asks why, and any other pick skips it.
FORMS = [
    *({"q1": code} for code in (3, 2, 1, 4, 2, 2)),
    {"text": "El gatos", "events": json.dumps(LAST_EVENTS)},
]
# How many pages each has submitted by the upgrade. The last has only the pass that a recruiter ID earns.
PAGES_DONE = {"shuffled": 2, "editing": len(FORMS) - 1, "returning": 3}


def hidden_value(html, name):
    return re.search(rf'name="{name}" value="([^"]*)"', html)[1]


def seen(html):
    """Returns what must survive an upgrade: the page's place, its passage and the order of its options."""
    return {
        "page": hidden_value(html, "page"),
        "texts": sorted(set(re.findall(r"Source [a-e]|Passage \d of \d", html))),
        "options": re.findall(r'name="q1" value="(\d)"', html),
    }


def submit(port, link, forms):
    """Sends each form in turn, and returns what was seen on the pages."""
    pages = []
    for form in forms:
        pages.append(page := seen(ask(port, link).html))
        assert ask(port, link, urlencode({"page": page["page"], **form})).status == 303
    return pages


def begin(port):
    """Takes each person part of the way, and returns their links."""
    links = {}
    for name, count in PAGES_DONE.items():
        invitation = f"/s/{SLUG}/?PROLIFIC_PID={name}"
        nonce = hidden_value(ask(port, invitation).html, "nonce")
        links[name] = ask(port, invitation, urlencode({"nonce": nonce})).location
        submit(port, links[name], FORMS[:count])
    page = hidden_value(ask(port, links["editing"]).html, "page")
    assert ask(port, f"{links['editing']}task/?page={page}", json.dumps(EVENTS_SO_FAR)).status == 200
    links["returning"] = ask(port, f"/s/{SLUG}/?PROLIFIC_PID=returning").location
    return links


def finish(port, links):
    """Takes each person to the end, and returns what they saw on the way."""
    pages = {}
    for name, link in links.items():
        pages[name] = submit(port, link, FORMS[PAGES_DONE[name] :])
        ending = ask(port, link).html
        assert FINISHED in ending and "DONE77" in ending
    return pages


def record_under_way(site, kept):
    """Keeps the database and a backup from half-way, and what this version shows and exports after that."""
    (study_file := site.folder / "study.yaml").write_text(STUDY)
    account = new_account(site.with_study(study_file))
    with site.server("--workers", 1) as server:
        links = begin(server.port)
        researcher = Researcher(f"http://127.0.0.1:{server.port}", account)
        upload = researcher.upload("/admin/surveys/study/1/data/import/", "waiting.csv", UPLOADED)
        site.run("backup", kept / "backup")
        site.query(f"VACUUM INTO '{kept / 'trustsurvey.sqlite3'}'")
        stopped_at = datetime.now(UTC).isoformat()
        pages = finish(server.port, links)
    site.run("export", SLUG, "--out", site.folder / "bundle")
    for table in ("answers", "events"):
        shutil.copy(site.folder / f"bundle/{table}.csv", kept)
    notes = {"links": links, "pages": pages, "stopped_at": stopped_at, "account": account, "upload": upload}
    (kept / "notes.json").write_text(json.dumps(notes, indent=1))
