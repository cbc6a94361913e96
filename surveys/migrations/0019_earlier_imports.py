"""Version 0.1.0 kept no list of imports, so all of a study's become one. Only its log tells of a purge."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

GIVEN_BY_A_PURGE = r"^P[23456789BCDFGHJKMNPQRSTVWXZ]{9}$"


def list_imports(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    imports, log, participants = (
        apps.get_model("surveys", name).objects.using(database) for name in ("Import", "LogEntry", "Participant")
    )
    imported = participants.filter(origin="imported").order_by()
    for study in set(imported.values_list("study", flat=True)):
        people = imported.filter(study=study)
        people.filter(batch=None).update(batch=0)
        imports.create(study_id=study, number=1, batches=sorted(set(people.values_list("batch", flat=True))))
        if log.filter(study=study, action__startswith="Purged the recruiter IDs").exists():
            purged = people.filter(recruiter_id="")
            purged.update(id_trace="removed")
            purged.filter(code__regex=GIVEN_BY_A_PURGE).update(id_trace="renamed")


class Migration(migrations.Migration):
    dependencies = [("surveys", "0018_imports")]

    operations = [migrations.RunPython(list_imports, migrations.RunPython.noop)]
