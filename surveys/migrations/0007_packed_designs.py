from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from analysis.spec.packing import pack


def pack_designs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    versions = apps.get_model("surveys", "Version").objects.using(schema_editor.connection.alias)
    # One at a time, since each may be tens of megabytes.
    for pk in list(versions.values_list("pk", flat=True)):
        row = versions.filter(pk=pk)
        stored = row.values_list("design_json", flat=True).get()
        if stored.startswith("{"):
            row.update(design_json=pack(stored.encode()).decode())


class Migration(migrations.Migration):
    dependencies = [("surveys", "0006_identities")]

    operations = [migrations.RunPython(pack_designs, migrations.RunPython.noop)]
