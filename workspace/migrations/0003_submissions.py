from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('workspace', '0002_jobs'),
    ]

    operations = [
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('digest', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('ticket', models.CharField(db_index=True, max_length=64)),
                ('created', models.DateTimeField(auto_now_add=True, db_index=True)),
                ('destination', models.TextField(blank=True)),
                ('messages', models.JSONField(default=list)),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
