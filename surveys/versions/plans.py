"""A study's working and frozen plans as plain data. Nothing here loads a numerical library."""

import msgspec
from django.db import DEFAULT_DB_ALIAS

from analysis.spec.plan import Plan
from surveys.models import Study, Version


def working_plan(study: Study, alias: str = DEFAULT_DB_ALIAS) -> Plan:
    sections = {name: list(getattr(study, name).using(alias).values()) for name in Plan.__struct_fields__}
    return msgspec.convert(sections, Plan)


def frozen_plan(version: Version) -> Plan:
    return msgspec.json.decode(version.document_json, type=Plan)
