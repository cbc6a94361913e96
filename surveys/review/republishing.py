"""Warnings about changes that make a new version unfit to pool with the last."""

from collections.abc import Iterator

from analysis.spec.design import Design, Question, all_columns
from surveys.models import Study
from surveys.versions.findings import Finding, warning

MOST_NAMED = 5


def changed_columns(draft: Study, design: Design) -> Iterator[Finding]:
    if draft.current_version is None:
        return
    before = all_columns([draft.current_version.design])
    changed = [
        name
        for name, (_, question, _) in all_columns([design]).items()
        if name in before and not _same_answers(before[name][1], question)
    ]
    if changed:
        names = ", ".join(changed[:MOST_NAMED])
        more = " and more" if len(changed) > MOST_NAMED else ""
        yield warning(
            f"The possible answers have changed for {names}{more}. "
            "Start afresh, or old and new answers are pooled.",
            draft.current_version,
        )


def _same_answers(old: Question, new: Question) -> bool:
    same_codes = [option.code for option in old.options] == [option.code for option in new.options]
    same_range = (old.minimum, old.maximum) == (new.minimum, new.maximum)
    return same_codes and same_range and (old.kind, old.settings) == (new.kind, new.settings)


def changed_groups(draft: Study, design: Design) -> Iterator[Finding]:
    version = draft.current_version
    if version is None:
        return
    before = {group.key for group in version.design.groups}
    now = {group.key for group in design.groups}
    if before != now and draft.participants.filter(version__cohort=version.cohort, origin="live").exists():
        yield warning(
            "The groups have changed since people began to take part. Start afresh, or groups that were "
            "recruited at different times are compared as if chance had filled them.",
            version,
        )
