"""A study's language takes its usual spelling."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from analysis.languages import TAG, normal_tag
from stimuli.fields import LanguageField


def respell(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    studies = apps.get_model("surveys", "Study").objects
    for pk, tag in list(studies.values_list("pk", "language")):
        if TAG.fullmatch(tag.lower()):
            studies.filter(pk=pk).update(language=normal_tag(tag))


class Migration(migrations.Migration):
    dependencies = [("surveys", "0011_pending_index")]

    operations = [
        migrations.RunPython(respell, migrations.RunPython.noop),
        migrations.AlterField(
            "study",
            "language",
            LanguageField(
                default="en", help_text="The language of the pages, such as en or es.", max_length=35
            ),
        ),
    ]
