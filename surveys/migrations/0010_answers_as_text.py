from django.db import migrations

import surveys.models.records


class Migration(migrations.Migration):
    dependencies = [("surveys", "0009_summaries")]

    operations = [migrations.AlterField("response", "answers", surveys.models.records.JSONTextField())]
