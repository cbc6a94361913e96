import django.core.validators
import django.db.models.deletion
import stimuli.fields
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
                ('label_rules', models.JSONField(default=list, editable=False)),
                ('system_scores', models.JSONField(default=list, editable=False)),
                ('staged_at', models.DateTimeField(editable=False, null=True)),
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
                ('document', models.CharField(blank=True, max_length=200)),
                ('position', models.PositiveIntegerField(blank=True, help_text='Its place in the document. Neighbours differ by one.', null=True)),
                ('extra_references', stimuli.fields.ShapedField(blank=True, default=list, help_text='Used only by metrics.')),
                ('attributes', stimuli.fields.ShapedField(blank=True, default=dict)),
                ('suggestions', models.TextField(blank=True, db_default='', default='', help_text='Worked out for typing.')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='stimuli.collection')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='SharedLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(max_length=32, unique=True)),
                ('passage', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='shared_link', to='stimuli.passage')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Translation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('system', models.CharField(help_text='What produced it. Participants never see this.', max_length=200)),
                ('label', models.CharField(blank=True, help_text='Its kind. Participants never see this.', max_length=50)),
                ('confirmed', models.BooleanField(blank=True, help_text='Unknown until raters have checked the label.', null=True, verbose_name='label confirmed')),
                ('fluency', models.FloatField(blank=True, null=True)),
                ('adequacy', models.FloatField(blank=True, null=True)),
                ('fluency_z', models.FloatField(blank=True, help_text='The mean of per-rater z-scores.', null=True)),
                ('adequacy_z', models.FloatField(blank=True, help_text='The mean of per-rater z-scores.', null=True)),
                ('text', models.TextField(blank=True, help_text='One segment a line.')),
                ('ratings', stimuli.fields.ShapedField(blank=True, default=dict, help_text="For each scale, each rater's raw score.")),
                ('scores', stimuli.fields.ShapedField(blank=True, default=dict, help_text="Each metric's score.")),
                ('score_settings', stimuli.fields.ShapedField(blank=True, default=dict, help_text='How each score was made.')),
                ('segment_scores', stimuli.fields.ShapedField(blank=True, default=dict, help_text="For each score's name, a number for each line.")),
                ('errors', stimuli.fields.ShapedField(blank=True, default=list, help_text='Spans of the text.')),
                ('source_errors', stimuli.fields.ShapedField(blank=True, default=list, help_text='Spans of the source.')),
                ('words', stimuli.fields.ShapedField(blank=True, default=list, help_text="Each word's start and end in the text.")),
                ('source_words', stimuli.fields.ShapedField(blank=True, default=list, help_text='The same, in the source.')),
                ('word_tags', stimuli.fields.ShapedField(blank=True, default=list, help_text='Gap, word, gap, ...')),
                ('alignments', stimuli.fields.ShapedField(blank=True, default=list, help_text='Source word and word, counted from 0.')),
                ('attributes', stimuli.fields.ShapedField(blank=True, default=dict)),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='translations', to='stimuli.passage')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.UUIDField(db_index=True)),
                ('field', models.CharField(max_length=50)),
                ('name', models.CharField(max_length=255)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('claimed', models.BooleanField(default=False)),
                ('data', models.BinaryField()),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
                'default_permissions': (),
            },
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['collection', 'document', 'position'], name='passage_order'),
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
