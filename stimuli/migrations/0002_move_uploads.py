from django.db import migrations

COLUMNS = "token, user_id, field, name, created, claimed, data"


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0001_initial"), ("workspace", "0001_initial")]

    operations = [
        # A file that is waiting for confirmation can still be confirmed after the upgrade.
        migrations.RunSQL(
            f"INSERT INTO workspace_upload ({COLUMNS}) SELECT {COLUMNS} FROM stimuli_upload ORDER BY id",
            reverse_sql=migrations.RunSQL.noop,
        ),
        migrations.DeleteModel("Upload"),
    ]
