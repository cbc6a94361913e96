"""Compares what a crowd was told had been saved with what the database holds."""

import json
from collections import Counter
from datetime import UTC, datetime
from typing import Any, NamedTuple

from tests.rig.crowd import Acknowledged, Crowd
from tests.rig.services import Site


class Audit(NamedTuple):
    acknowledged: int
    lost: int
    wrong_times: int
    extra: int
    groups: list[int]
    miscounted: int


def audit(site: Site, crowd: Crowd) -> Audit:
    """For a patient crowd, which leaves nothing unacknowledged. A consent counts as a page."""
    [(design,)] = site.query("SELECT design_json FROM surveys_version")
    parts = json.loads(design)
    pages = _unpacked(parts, str(len(parts) - 1))["pages"]
    names = [[question["name"] for question in page["questions"]] for page in pages]
    people = site.query('SELECT token, consented_at, "group", status FROM surveys_participant')
    # By link and position: the form as the stored answers say it was, and when it was shown and saved.
    stored: dict[tuple[str, int], Any] = {(f"/p/{token}/", -1): ({}, None, at) for token, at, _, _ in people}
    for token, position, page, answers, shown, saved in site.query(
        "SELECT token, r.position, page, CAST(answers AS text), shown_at, submitted_at "
        "FROM surveys_response r JOIN surveys_participant p ON p.id = participant_id"
    ):
        form = {f"q{names[page].index(name) + 1}": str(value) for name, value in json.loads(answers).items()}
        stored[f"/p/{token}/", position] = form, shown, saved
    lost = wrong_times = 0
    for sent in crowd.acknowledged:
        link, position = _place(sent)
        form, shown, saved = stored.get((link, position), (None, None, None))
        if form != {name: value for name, value in sent.form.items() if name.startswith("q")}:
            lost += 1
            continue
        previous_saved = stored.get((link, position - 1), [None])[-1]
        wrong_times += shown != previous_saved or not sent.first_sent <= _seconds(saved) <= sent.answered
    extra = len(stored.keys() - {_place(sent) for sent in crowd.acknowledged})
    finishers = Counter(group for _, _, group, status in people if status == "complete")
    tallies = site.query('SELECT "group", finished FROM surveys_tally')
    miscounted = sum(abs(finishers[group] - count) for group, count in tallies)
    groups = sorted(Counter(group for _, _, group, _ in people).values())
    return Audit(len(crowd.acknowledged), lost, wrong_times, extra, groups, miscounted)


def _unpacked(parts: list[Any], stored: Any) -> Any:
    """Follows the description in `analysis.spec.packing`, with none of its code."""
    if not isinstance(stored, str):
        return stored
    part = parts[int(stored)]
    if isinstance(part, list):
        return [_unpacked(parts, each) for each in part]
    if isinstance(part, dict):
        [(keys, values)] = part.items()
        return {key: _unpacked(parts, each) for key, each in zip(parts[int(keys)], values, strict=True)}
    return part


def _place(sent: Acknowledged) -> tuple[str, int]:
    return sent.link, int(sent.form.get("page", -1))


def _seconds(moment: datetime | str) -> float:
    aware = datetime.fromisoformat(moment).replace(tzinfo=UTC) if isinstance(moment, str) else moment
    return aware.timestamp()
