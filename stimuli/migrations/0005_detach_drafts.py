"""A draft whose team has lost access to a collection gets a copy of the passages that it uses."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def detach_drafts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    collections, studies = apps.get_model("stimuli", "Collection"), apps.get_model("surveys", "Study")
    items, variants = apps.get_model("surveys", "Item"), apps.get_model("surveys", "Variant")
    uses = items.objects.order_by().values_list("block__study", "passage__collection").distinct()
    for study_id, collection_id in list(uses):
        study, collection = studies.objects.get(pk=study_id), collections.objects.get(pk=collection_id)
        root = collection.root or collection
        if study.collection_id == root.pk or not (study.owner and root.owner) or study.owner.is_superuser:
            continue
        allowed = {root.owner, *root.editors.all(), *root.analysts.all()}
        if allowed & {study.owner, *study.editors.all()}:
            continue
        name = f"{collection.name[:100]} for {study.slug}"
        while collections.objects.filter(named_by=study.owner_id, name=name).exists():
            name += "+"
        target = collections.objects.create(
            name=name, owner=study.owner, provenance=collection.provenance, licence=collection.licence
        )
        target.editors.set(study.editors.all())
        target.analysts.set(study.analysts.all())
        used = collection.passages.filter(pk__in=items.objects.filter(block__study=study).values("passage"))
        for passage in list(used):
            translations = list(passage.translations.all())
            moved = list(items.objects.filter(block__study=study, passage=passage))
            passage.pk, passage.collection = None, target
            passage.save()
            theirs = items.objects.filter(pk__in=[item.pk for item in moved])
            theirs.update(passage=passage)
            for translation in translations:
                original, translation.pk, translation.passage = translation.pk, None, passage
                translation.save()
                theirs.filter(translation=original).update(translation=translation)
                variants.objects.filter(item__in=moved, translation=original).update(translation=translation)


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0004_find_parts"), ("surveys", "0001_initial")]
    operations = [migrations.RunPython(detach_drafts, migrations.RunPython.noop)]
