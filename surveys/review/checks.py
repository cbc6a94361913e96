"""What to fix, and what to think about, before publishing."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from analysis.spec.checks import check_plan
from analysis.spec.design import Design
from analysis.spec.layout import layouts
from surveys.draft.drafts import whole_draft
from surveys.models import Study
from surveys.review.answers import missing_answer_keys, repeated_questions, unusable_columns
from surveys.review.inherited import inherited_debrief
from surveys.review.labels import label_findings
from surveys.review.manipulation import blank_cues, single_stimulus, uneven_wrong_shares, unused_parts
from surveys.review.republishing import changed_columns, changed_groups
from surveys.review.visible import missing_consent, visible_wording
from surveys.versions.completing import server_findings
from surveys.versions.findings import Finding
from surveys.versions.freezing import freeze
from surveys.versions.plans import working_plan


class Review(NamedTuple):
    draft: Study
    design: Design
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_error]


def review(study: Study) -> Review:
    """Freeze the study's draft without storing it, and run every check on the result."""
    draft = whole_draft(study)
    design, findings = freeze(draft)
    for check in CHECKS:
        findings.extend(check(draft, design))
    return Review(draft, design, list(dict.fromkeys(findings)))


def _plan_findings(draft: Study, design: Design) -> Iterator[Finding]:
    plan = working_plan(draft)
    for remark in check_plan(plan, layouts({0: design}, plan)):
        yield Finding(remark.message, getattr(draft, remark.section).get(key=remark.key), remark.is_error)


# In the order in which their findings are listed.
CHECKS: list[Callable[[Study, Design], Iterable[Finding]]] = [
    missing_consent,
    inherited_debrief,
    unusable_columns,
    repeated_questions,
    missing_answer_keys,
    unused_parts,
    single_stimulus,
    uneven_wrong_shares,
    blank_cues,
    visible_wording,
    changed_columns,
    changed_groups,
    _plan_findings,
    label_findings,
    server_findings,
]
