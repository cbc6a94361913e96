import django.db.models.deletion
import django.utils.timezone
import uuid
from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def create_heartbeats(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The table of the cache named "jobs", where that is kept in the database."""
    call_command("createcachetable", database=schema_editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("workspace", "0001_initial"),
        # It fills the uploads' table as the first migration made it.
        ("stimuli", "0002_move_uploads"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RunPython(create_heartbeats, migrations.RunPython.noop),
        migrations.CreateModel(
            name="JobChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("attempt", models.UUIDField(db_index=True)),
                ("data", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveField(
            model_name="upload",
            name="claimed",
        ),
        migrations.AddField(
            model_name="upload",
            name="part",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("title", models.TextField()),
                ("object_id", models.BigIntegerField(null=True)),
                ("tab", models.CharField(default="", max_length=100)),
                ("shared", models.BooleanField(default=False)),
                ("role", models.PositiveSmallIntegerField(default=0)),
                ("permission", models.CharField(default="", max_length=200)),
                ("method", models.CharField(default="", max_length=10)),
                ("address", models.TextField(default="")),
                ("form", models.TextField(default="")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("dropped", "Dropped"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[("working", "Working"), ("saving", "Saving"), ("applied", "Applied")],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("attempt", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("repeatable", models.BooleanField(default=False)),
                ("crashes", models.PositiveSmallIntegerField(default=0)),
                ("outdated", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended", models.DateTimeField(null=True)),
                ("expires", models.DateTimeField(db_index=True, null=True)),
                ("problem", models.TextField(default="")),
                ("result", models.TextField(default="")),
                (
                    "content_type",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="contenttypes.contenttype",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["object_id", "content_type"], name="workspace_j_object__0b3e9a_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended", None)), fields=("key",), name="one_pending_job"
                    )
                ],
            },
        ),
    ]
