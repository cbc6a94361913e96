from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

KEYED = ("block", "condition", "cue", "group", "item", "question", "stage")


def identify_by_key(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Give each part the identity that a stored design without identities gives it."""
    database = schema_editor.connection.alias
    for name in KEYED:
        apps.get_model("surveys", name).objects.using(database).update(identity=F("key"))
    tasks = apps.get_model("surveys", "task").objects.using(database)
    tasks.update(identity=F("prefix"))
    tasks.filter(prefix="").update(identity="-")


class Migration(migrations.Migration):
    dependencies = [("surveys", "0005_long_log_entries")]

    operations = [
        *(
            migrations.AddField(name, "identity", models.CharField(default="", editable=False, max_length=40))
            for name in (*KEYED, "task")
        ),
        *(
            migrations.AddField(name, "option_identities", models.JSONField(default=list, editable=False))
            for name in ("question", "scale", "wording")
        ),
        migrations.RunPython(identify_by_key, migrations.RunPython.noop),
    ]
