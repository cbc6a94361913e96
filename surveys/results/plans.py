"""A study's working and frozen plans as plain data. Nothing here loads a numerical library."""

from collections.abc import Iterator

import msgspec
from django.db import DEFAULT_DB_ALIAS

from analysis.checks import check_plan
from analysis.design import Design
from analysis.layout import layouts
from analysis.plan import Plan
from surveys.design.findings import Finding
from surveys.models import Study, Version


def working_plan(study: Study, alias: str = DEFAULT_DB_ALIAS) -> Plan:
    sections = {name: list(getattr(study, name).using(alias).values()) for name in Plan.__struct_fields__}
    return msgspec.convert(sections, Plan)


def frozen_plan(version: Version) -> Plan:
    return msgspec.json.decode(version.document_json, type=Plan)


def plan_findings(draft: Study, design: Design) -> Iterator[Finding]:
    plan = working_plan(draft)
    for remark in check_plan(plan, layouts({0: design}, plan)):
        yield Finding(remark.message, getattr(draft, remark.section).get(key=remark.key), remark.is_error)
