from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0007_packed_designs"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="corrects_keys",
            field=models.BooleanField(default=False),
        ),
    ]
