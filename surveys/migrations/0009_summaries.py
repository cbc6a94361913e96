import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0008_corrects_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("exclusions", "Exclusions"), ("curves", "Curves")], max_length=20
                    ),
                ),
                ("simulated", models.BooleanField()),
                ("content", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("basis", models.CharField(blank=True, max_length=64)),
                ("mark", models.CharField(blank=True, max_length=64)),
                ("places_filled", models.PositiveIntegerField(default=0)),
                ("expires", models.DateTimeField(null=True)),
                ("is_wanted", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summaries",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "summaries",
                "constraints": [
                    models.UniqueConstraint(fields=("study", "kind", "simulated"), name="summary_kind")
                ],
            },
        ),
    ]
