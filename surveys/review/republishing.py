"""Warnings about changes that make a new version unfit to pool with the last."""

from collections.abc import Iterator

from analysis.spec.design import Design, all_columns
from surveys.models import Study
from surveys.versions.findings import Finding, warning


def changed_columns(draft: Study, design: Design) -> Iterator[Finding]:
    if draft.current_version is None:
        return
    before = all_columns([draft.current_version.design])
    changed = [
        name
        for name, (_, question, _) in all_columns([design]).items()
        if name in before
        and (question.kind, [option.code for option in question.options], question.minimum, question.maximum)
        != ((old := before[name][1]).kind, [option.code for option in old.options], old.minimum, old.maximum)
    ]
    if changed:
        yield warning(
            f"The possible answers have changed for {', '.join(changed[:5])}"
            f"{' and more' if len(changed) > 5 else ''}. Start afresh, or old and new answers are pooled.",
            draft.current_version,
        )


def changed_groups(draft: Study, design: Design) -> Iterator[Finding]:
    if (version := draft.current_version) is None:
        return
    before, now = ({group.key for group in each.groups} for each in (version.design, design))
    if before != now and draft.participants.filter(version__cohort=version.cohort, origin="live").exists():
        yield warning(
            "The groups have changed since people began to take part. Start afresh, or groups that were "
            "recruited at different times are compared as if chance had filled them.",
            version,
        )
