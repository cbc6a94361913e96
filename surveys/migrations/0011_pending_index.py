from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0010_answers_as_text"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(("origin", "pending")), fields=["study"], name="participant_pending"
            ),
        ),
    ]
