import django.db.models.deletion
import stimuli.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('stimuli', '0002_move_uploads'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Composite',
            fields=[
                ('whole', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='composite', serialize=False, to='stimuli.translation')),
                ('centre', models.PositiveSmallIntegerField(null=True)),
                ('of_passage', models.JSONField(default=dict)),
                ('of_translation', models.JSONField(default=dict)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Part',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
            options={
                'ordering': ['id'],
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='collection',
            name='made_as',
            field=models.TextField(default='', editable=False),
        ),
        migrations.AddField(
            model_name='collection',
            name='named_by',
            field=stimuli.fields.NamerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='collection',
            name='root',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='offshoots', to='stimuli.collection'),
        ),
        migrations.AddField(
            model_name='passage',
            name='origin',
            field=stimuli.fields.ShapedField(blank=True, default=dict, help_text='The passage that it was made from.'),
        ),
        migrations.AddField(
            model_name='translation',
            name='origin',
            field=stimuli.fields.ShapedField(blank=True, default=dict, help_text='The translation that was edited.'),
        ),
        migrations.AlterField(
            model_name='collection',
            name='name',
            field=models.CharField(max_length=200),
        ),
        migrations.AddConstraint(
            model_name='collection',
            constraint=models.UniqueConstraint(fields=('named_by', 'name'), name='collection_name'),
        ),
        migrations.AddField(
            model_name='part',
            name='composite',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='parts', to='stimuli.composite'),
        ),
        migrations.AddField(
            model_name='part',
            name='translation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='part_of', to='stimuli.translation'),
        ),
    ]
