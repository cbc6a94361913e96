"""A published plan keeps the tests that it was preregistered with: each default is written out by name."""

import msgspec
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from analysis.spec.comparing.format1 import default_tests
from analysis.spec.design import Design
from analysis.spec.packing import read_design
from analysis.spec.plan import Plan

# A study file has a comparison's keys in a fixed order, and these follow its test.
AFTER_TEST = ("bound", "pairs_only", "role", "family", "correction", "alpha")


def _with_test(comparison: dict[str, object], test: str) -> dict[str, object]:
    later = {name: value for name, value in comparison.items() if name in AFTER_TEST}
    earlier = {name: value for name, value in comparison.items() if name not in later}
    return {**earlier, "test": test, **later}


def name_default_tests(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for study in apps.get_model("surveys", "Study").objects.filter(versions__isnull=False).distinct():
        pooled: dict[int, Design] = {}
        published: dict[str, str] = {}
        cohort = None
        for version in study.versions.order_by("number").iterator(chunk_size=1):
            if version.cohort != cohort:
                pooled, cohort = {}, version.cohort
            pooled[version.number] = design = read_design(version.design_json.encode())
            document = msgspec.json.decode(version.document_json)
            published = default_tests(msgspec.convert(document, Plan), {version.number: design})
            if published:
                document["comparisons"] = [
                    _with_test(each, published[each["key"]]) if each["key"] in published else each
                    for each in document["comparisons"]
                ]
                study.versions.filter(pk=version.pk).update(
                    document_json=msgspec.json.encode(document).decode()
                )
        rows = {
            name: list(getattr(study, name).order_by("order").values()) for name in ("scores", "comparisons")
        }
        # A working comparison that needs unpublished edits keeps the test that it was published with.
        for key, test in (published | default_tests(msgspec.convert(rows, Plan), pooled)).items():
            study.comparisons.filter(key=key, test="").update(test=test)


class Migration(migrations.Migration):
    dependencies = [("surveys", "0015_factors")]

    operations = [migrations.RunPython(name_default_tests, migrations.RunPython.noop)]
