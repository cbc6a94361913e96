"""Version 0.1.0 did not note what a waiting upload was for, so each may hold participants' data."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def mark_as_personal(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    uploads = apps.get_model("workspace", "Upload").objects.using(schema_editor.connection.alias)
    uploads.filter(content_type=None).update(personal=True)


class Migration(migrations.Migration):
    dependencies = [("workspace", "0004_upload_subject")]

    operations = [migrations.RunPython(mark_as_personal, migrations.RunPython.noop)]
