"""What changed between the versions that are pooled, and whom each change concerns."""

from itertools import pairwise
from typing import NamedTuple

from analysis.data.dataset import Dataset
from analysis.spec.differences import Difference, differences
from analysis.wording import counted


class Change(NamedTuple):
    old_version: int
    new_version: int
    difference: Difference
    # The pooled participants of all the versions on each side of it.
    people_before: int
    people_after: int


def pooled_changes(data: Dataset) -> list[Change]:
    """Return every change that came after someone had taken part, from the oldest on."""
    published = data.context.designs | data.context.as_published
    everyone = sum(data.pooled_versions.values())
    changes = []
    for old, new in pairwise(sorted(published)):
        if before := sum(people for number, people in data.pooled_versions.items() if number <= old):
            found = differences(published[old], published[new])
            changes += [Change(old, new, each, before, everyone - before) for each in found]
    return changes


def corrections(data: Dataset) -> list[str]:
    """Return a sentence for each right answer that judges people who took part under another."""
    sentences = []
    for number, people in data.pooled_versions.items():
        own, judging = data.context.designs[number], data.judging[number]
        if judging is own:
            continue
        for each in differences(own, judging):
            if each.is_key:
                sentences.append(
                    f"A right answer was corrected afterwards for {counted(people, 'participant')} "
                    f"of version {number}, at {each.place}. It was “{each.before}”, and is “{each.after}”."
                )
    return sentences
