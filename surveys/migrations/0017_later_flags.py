import surveys.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0016_name_default_tests"),
    ]

    operations = [
        migrations.AddField(
            model_name="response",
            name="automated_browser",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="response",
            name="stimulus_copies",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="exclusionrule",
            name="flags",
            field=surveys.models.fields.WordsField(
                blank=True,
                default=list,
                help_text="Empty: pasting, leaving the page and altered text. Any other counts only if it is named.",
            ),
        ),
    ]
