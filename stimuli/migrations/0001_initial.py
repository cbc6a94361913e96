import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Collection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('provenance', models.TextField(blank=True, help_text='Where the texts and scores come from.')),
                ('licence', models.CharField(blank=True, max_length=200)),
                ('analysts', models.ManyToManyField(blank=True, help_text='May read and download it, and change nothing.', related_name='analyzed_%(class)s_set', to=settings.AUTH_USER_MODEL)),
                ('editors', models.ManyToManyField(blank=True, help_text='May change it.', related_name='edited_%(class)s_set', to=settings.AUTH_USER_MODEL)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='owned_%(class)s_set', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200, verbose_name='name')),
                ('source', models.TextField(blank=True, help_text='The original text, one segment a line.')),
                ('reference', models.TextField(blank=True, help_text='A human translation, one segment a line.')),
                ('context', models.TextField(blank=True, help_text='Background that a page may show above the texts.')),
                ('source_language', models.CharField(blank=True, max_length=35, validators=[django.core.validators.RegexValidator('^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z', 'Use a language tag such as en, ar or pt-BR.')])),
                ('target_language', models.CharField(blank=True, max_length=35, validators=[django.core.validators.RegexValidator('^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z', 'Use a language tag such as en, ar or pt-BR.')])),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='stimuli.collection')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Translation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('system', models.CharField(help_text='What produced it. Participants never see this.', max_length=200)),
                ('text', models.TextField(blank=True, help_text='One segment a line.')),
                ('label', models.CharField(blank=True, help_text='Its kind. Participants never see this.', max_length=50)),
                ('scores', models.JSONField(blank=True, default=dict)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='translations', to='stimuli.passage')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(fields=('collection', 'key'), name='passage_key'),
        ),
        migrations.AddConstraint(
            model_name='translation',
            constraint=models.UniqueConstraint(fields=('passage', 'system'), name='translation_system'),
        ),
    ]
