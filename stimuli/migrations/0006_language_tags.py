"""Language tags take their usual spelling, so that a file that is imported again still matches."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from analysis.languages import TAG, normal_tag
from stimuli.fields import LanguageField


def respell(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    passages = apps.get_model("stimuli", "Passage").objects.order_by()
    for field in ("source_language", "target_language"):
        for tag in list(passages.values_list(field, flat=True).distinct()):
            if TAG.fullmatch(tag.lower()) and normal_tag(tag) != tag:
                passages.filter(**{field: tag}).update(**{field: normal_tag(tag)})


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0005_detach_drafts")]

    operations = [
        # First, because the new field would respell the tag that is looked for.
        migrations.RunPython(respell, migrations.RunPython.noop),
        migrations.AlterField("passage", "source_language", LanguageField(blank=True, max_length=35)),
        migrations.AlterField("passage", "target_language", LanguageField(blank=True, max_length=35)),
    ]
