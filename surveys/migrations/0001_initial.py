import django.core.validators
import django.db.models.deletion
import stimuli.fields
import surveys.models.fields
import surveys.models.plugins
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("stimuli", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Block",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="A block with items runs once per item; one without runs once.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "shuffle_items",
                    models.BooleanField(default=False, help_text="Each participant gets their own order."),
                ),
                (
                    "practice",
                    models.BooleanField(
                        default=False, help_text="Marked as practice, and left out of scores."
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Condition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="Participants never see it.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("description", models.CharField(blank=True, max_length=300)),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Group",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="Participants never see it.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=100)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("imported", "Imported"),
                            ("simulated", "Simulated"),
                            ("test", "Test"),
                            ("pending", "Pending"),
                        ],
                        default="live",
                        max_length=10,
                    ),
                ),
                ("batch", models.BigIntegerField(null=True)),
                ("group", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("incomplete", "Incomplete"),
                            ("complete", "Complete"),
                            ("screened_out", "Screened Out"),
                            ("failed_checks", "Failed Checks"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="incomplete",
                        max_length=20,
                    ),
                ),
                ("token", models.CharField(max_length=64, null=True)),
                ("seed", models.BigIntegerField(default=0)),
                ("page_order", models.TextField(blank=True)),
                ("position", models.PositiveIntegerField(default=0)),
                ("consented_at", models.DateTimeField(null=True)),
                ("last_active_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("imported_seconds", models.FloatField(null=True)),
                ("recruiter_id", models.CharField(blank=True, max_length=200)),
                ("recruiter_digest", models.CharField(max_length=64, null=True)),
                ("recruiter_parameters", models.JSONField(default=dict)),
                ("bonus_when_erased", models.FloatField(null=True)),
                ("recruiter_status", models.CharField(blank=True, max_length=30)),
                ("exclusion_reason", models.CharField(blank=True, max_length=300)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Scale",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "options",
                    surveys.models.fields.LinesField(
                        blank=True, default=list, help_text="One a line, in the order shown."
                    ),
                ),
                (
                    "codes",
                    surveys.models.fields.CodesField(
                        blank=True,
                        default=list,
                        help_text="The number stored for each option, such as -1, 0, 1. Empty: 1, 2, 3, ...",
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Questions pick the scale by this name.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="Starts its columns in the export. Participants never see it.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "item_set",
                    models.CharField(
                        blank=True, help_text="Groups can be given one set at a time.", max_length=30
                    ),
                ),
                ("gold", stimuli.fields.ShapedField(blank=True, default=dict, verbose_name="gold standard")),
                (
                    "block",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="surveys.block"
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="items",
                        to="stimuli.passage",
                    ),
                ),
                (
                    "translation",
                    models.ForeignKey(
                        blank=True,
                        help_text="Shown in every condition that has no variant.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="stimuli.translation",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="EventBatch",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "participant_id",
                        "position",
                        "sitting",
                        "start",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("sitting", models.CharField(max_length=16)),
                ("start", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField()),
                ("events", models.TextField()),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Response",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "participant_id",
                        "position",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField()),
                ("answers", models.JSONField()),
                ("option_orders", models.JSONField(null=True)),
                ("shown_at", models.DateTimeField(null=True)),
                ("submitted_at", models.DateTimeField(null=True)),
                ("pastes", models.PositiveSmallIntegerField(null=True)),
                ("focus_losses", models.PositiveSmallIntegerField(null=True)),
                ("text_altered", models.BooleanField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="responses",
                        to="surveys.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "item_set",
                    models.CharField(blank=True, help_text="Empty: all the block's items.", max_length=30),
                ),
                (
                    "block",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveys.block"
                    ),
                ),
                (
                    "condition",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="surveys.condition",
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="surveys.group"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Stage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="For the research team and the export.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("title", models.CharField(blank=True, help_text="The page's heading.", max_length=200)),
                ("instructions", models.TextField(blank=True, max_length=50000)),
                ("show_context", models.BooleanField(default=False)),
                ("show_source", models.BooleanField(default=False)),
                ("show_translation", models.BooleanField(default=False)),
                ("show_reference", models.BooleanField(default=False)),
                (
                    "by_sentence",
                    models.BooleanField(
                        default=False,
                        help_text="Each line of the translation is numbered, beside its source and with its own cues.",
                        verbose_name="sentence by sentence",
                    ),
                ),
                (
                    "block",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stages", to="surveys.block"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "options",
                    surveys.models.fields.LinesField(
                        blank=True, default=list, help_text="One a line, in the order shown."
                    ),
                ),
                (
                    "codes",
                    surveys.models.fields.CodesField(
                        blank=True,
                        default=list,
                        help_text="The number stored for each option, such as -1, 0, 1. Empty: 1, 2, 3, ...",
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Its column in the export. Participants never see it.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("scale", "Labelled scale"),
                            ("choice", "Single choice"),
                            ("multiple", "Multiple choice"),
                            ("slider", "Slider"),
                            ("number", "Number"),
                            ("text", "Text"),
                            ("ranking", "Ranking"),
                        ],
                        default="scale",
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(max_length=50000, verbose_name="question")),
                (
                    "hint",
                    models.CharField(
                        blank=True, help_text="Smaller text under the question.", max_length=500
                    ),
                ),
                ("required", models.BooleanField(default=True)),
                (
                    "options_are_translations",
                    models.BooleanField(
                        default=False,
                        help_text="Offer every translation of the item's passage, to pick from or rank.",
                    ),
                ),
                (
                    "shuffle_options",
                    models.BooleanField(default=False, help_text="The order shown is exported."),
                ),
                (
                    "reverse_coded",
                    models.BooleanField(
                        default=False, help_text="Mirrored in scale means, never in exports."
                    ),
                ),
                ("minimum", models.FloatField(blank=True, null=True)),
                ("maximum", models.FloatField(blank=True, null=True)),
                (
                    "step",
                    models.FloatField(
                        blank=True, help_text="Empty: 1 for a slider, any for a number.", null=True
                    ),
                ),
                (
                    "low_label",
                    models.CharField(blank=True, help_text="At the slider's minimum.", max_length=100),
                ),
                (
                    "high_label",
                    models.CharField(blank=True, help_text="At the slider's maximum.", max_length=100),
                ),
                ("long_answer", models.BooleanField(default=False, help_text="Give a box of several lines.")),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("comprehension", "Comprehension check"),
                            ("attention", "Attention check"),
                            ("screening", "Screening: any other answer ends the study"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "answer_key",
                    surveys.models.fields.CodesField(
                        blank=True,
                        default=list,
                        help_text="The right codes: any one of them for a single choice, all of them for a multiple choice, first to last for a ranking.",
                    ),
                ),
                (
                    "right_from",
                    models.FloatField(blank=True, help_text="The lowest right number.", null=True),
                ),
                ("right_to", models.FloatField(blank=True, help_text="The highest right number.", null=True)),
                (
                    "shown_if_question",
                    models.CharField(
                        blank=True,
                        help_text="A question on an earlier page.",
                        max_length=64,
                        verbose_name="show only after question",
                    ),
                ),
                (
                    "shown_if_answers",
                    surveys.models.fields.CodesField(
                        blank=True,
                        default=list,
                        help_text="Any one of these codes.",
                        verbose_name="was answered with",
                    ),
                ),
                (
                    "bonus_per_point",
                    models.FloatField(default=0, help_text="The answer times this is added to the bonus."),
                ),
                (
                    "scale",
                    models.ForeignKey(
                        blank=True,
                        help_text="Use a shared scale instead of typing options.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        to="surveys.scale",
                    ),
                ),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="surveys.stage",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Cue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                ("options", models.JSONField(blank=True, default=dict)),
                (
                    "key",
                    models.CharField(
                        help_text="The export records under this name what each person saw.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("kind", models.CharField(choices=surveys.models.plugins.cue_choices, max_length=30)),
                (
                    "wrong_percent",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Which items is drawn for each participant, and exported.",
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="wrong on percent of items",
                    ),
                ),
                (
                    "condition",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty: all conditions.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="surveys.condition",
                    ),
                ),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cues", to="surveys.stage"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.SlugField(
                        help_text="The end of the study link. Participants see it.",
                        max_length=60,
                        unique=True,
                        verbose_name="link name",
                    ),
                ),
                ("title", models.CharField(help_text="Participants see it.", max_length=200)),
                (
                    "notes",
                    models.TextField(
                        blank=True,
                        help_text="For the research team. Participants never see them.",
                        max_length=50000,
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        default="en",
                        help_text="The language of the pages, such as en or es.",
                        max_length=35,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\\Z",
                                "Use a language tag such as en, ar or pt-BR.",
                            )
                        ],
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        blank=True, help_text="The first page: what people agree to.", max_length=50000
                    ),
                ),
                (
                    "debrief",
                    models.TextField(
                        blank=True, help_text="Shown at every ending after consent.", max_length=50000
                    ),
                ),
                (
                    "ethics_approval",
                    models.CharField(blank=True, help_text="The board and its reference.", max_length=300),
                ),
                (
                    "contact",
                    models.CharField(blank=True, help_text="Whom participants may write to.", max_length=300),
                ),
                (
                    "translation_heading",
                    models.CharField(
                        blank=True, help_text="Replaces “Machine translation” above the text.", max_length=100
                    ),
                ),
                (
                    "reference_heading",
                    models.CharField(
                        blank=True, help_text="Replaces “Human translation” above the text.", max_length=100
                    ),
                ),
                (
                    "attention_failures_allowed",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Failing more attention checks than this ends the study early. Empty: everyone may finish.",
                        null=True,
                    ),
                ),
                (
                    "starting_bonus",
                    models.FloatField(
                        default=0,
                        help_text="Answers with a bonus per point change it.",
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "target_per_group",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The study is full when every group has this many. Empty: no limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "refill",
                    models.BooleanField(
                        default=False,
                        help_text="Keep recruiting until the target is met by people whom the plan does not exclude.",
                        verbose_name="refill after exclusions",
                    ),
                ),
                (
                    "place_minutes",
                    models.PositiveSmallIntegerField(
                        default=30,
                        help_text="Someone idle for this long stops counting toward their group. They may still finish.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="minutes before a place is freed",
                    ),
                ),
                (
                    "kiosk",
                    models.BooleanField(
                        default=False,
                        help_text="For a shared computer: nothing is remembered, and endings lead to the next participant.",
                        verbose_name="kiosk mode",
                    ),
                ),
                (
                    "recruiter",
                    models.CharField(
                        choices=[
                            ("prolific", "Prolific"),
                            ("connect", "CloudResearch Connect"),
                            ("sona", "SONA"),
                            ("panel", "Another panel"),
                        ],
                        default="prolific",
                        max_length=20,
                    ),
                ),
                (
                    "id_parameter",
                    models.CharField(
                        blank=True,
                        help_text="The part of the link that holds the participant's ID. Empty: the recruiter's usual one.",
                        max_length=50,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w.-]+\\Z", "Use only letters, digits, dots, hyphens and underscores."
                            )
                        ],
                        verbose_name="ID parameter",
                    ),
                ),
                (
                    "extra_parameters",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="Other parts of the link to record, separated by commas.",
                    ),
                ),
                (
                    "require_id",
                    models.BooleanField(
                        default=False,
                        help_text="Turn away anyone whose link has no ID.",
                        verbose_name="require an ID",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=10,
                    ),
                ),
                (
                    "analysts",
                    models.ManyToManyField(
                        blank=True,
                        help_text="May read and download it, and change nothing.",
                        related_name="analyzed_%(class)s_set",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="stimuli.collection",
                    ),
                ),
                (
                    "editors",
                    models.ManyToManyField(
                        blank=True,
                        help_text="May change it.",
                        related_name="edited_%(class)s_set",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="owned_%(class)s_set",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["title", "slug"],
                "permissions": [("view_recruiter_ids", "Can see, download and purge recruiter IDs")],
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="A short name, such as trust_drop.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("label", models.CharField(blank=True, help_text="How the report names it.", max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("answer", "An answer"),
                            ("mean", "Mean over items"),
                            ("total", "Total over items"),
                            ("correct", "Percent correct"),
                            ("d_prime", "Sensitivity (d′) of a yes/no answer"),
                            ("criterion", "Criterion (c) of a yes/no answer"),
                            ("precision", "Precision (right over found)"),
                            ("recall", "Recall (right over expected)"),
                            ("f1", "F1, with a table of precision and recall"),
                            ("scale", "Scale mean, with Cronbach's alpha"),
                            ("sum", "Sum or difference"),
                            ("agreement", "Agreement of a ranking with measured scores"),
                            ("change", "Change at an item (this item minus the one before)"),
                            ("drop", "Drop at an item (the one before minus this item)"),
                            ("recovery", "Recovery after an item (the next minus this item)"),
                        ],
                        default="answer",
                        max_length=20,
                    ),
                ),
                (
                    "question",
                    models.CharField(
                        blank=True,
                        help_text="A question, a measure or another score.",
                        max_length=64,
                        verbose_name="of",
                    ),
                ),
                (
                    "questions",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="For percent correct, empty means every question with an answer key. For a ranking, one score for each option in turn, where the highest should rank first.",
                    ),
                ),
                (
                    "add",
                    surveys.models.fields.WordsField(
                        blank=True, default=list, help_text="Questions, measures or other scores."
                    ),
                ),
                ("subtract", surveys.models.fields.WordsField(blank=True, default=list)),
                (
                    "found",
                    models.CharField(
                        blank=True,
                        help_text="How many the participant marked. “Of” counts the right ones among them.",
                        max_length=64,
                    ),
                ),
                (
                    "expected",
                    models.CharField(blank=True, help_text="How many there were to find.", max_length=64),
                ),
                ("item", models.CharField(blank=True, max_length=64)),
                (
                    "items",
                    surveys.models.fields.WordsField(blank=True, default=list, help_text="Empty: all items."),
                ),
                (
                    "conditions",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="Empty: all conditions.",
                        verbose_name="only in conditions",
                    ),
                ),
                (
                    "having",
                    surveys.models.fields.LinesField(
                        blank=True,
                        default=list,
                        help_text="By their label or an attribute. Empty: all items.",
                        verbose_name="only items with",
                    ),
                ),
                (
                    "split_by",
                    models.CharField(
                        blank=True,
                        help_text="An attribute of the items. The report adds each of its values.",
                        max_length=100,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="scores", to="surveys.study"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="scale",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="scales", to="surveys.study"
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participants",
                to="surveys.study",
            ),
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("action", models.CharField(max_length=300)),
                ("participant_code", models.CharField(blank=True, max_length=100)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="log", to="surveys.study"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="LabelRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                ("label", models.CharField(help_text="As the translations carry it.", max_length=50)),
                ("question", models.CharField(max_length=64)),
                (
                    "raters",
                    models.CharField(
                        choices=[
                            ("every", "Every rater"),
                            ("most", "More than half of the raters"),
                            ("mean", "The raters' mean"),
                        ],
                        default="every",
                        max_length=10,
                        verbose_name="whose answer",
                    ),
                ),
                (
                    "at_least",
                    models.FloatField(blank=True, help_text="An answer's code, ends included.", null=True),
                ),
                ("at_most", models.FloatField(blank=True, null=True)),
                (
                    "above",
                    models.CharField(
                        blank=True,
                        help_text="Another question on the same translation.",
                        max_length=64,
                        verbose_name="above the mean of",
                    ),
                ),
                (
                    "fewest_raters",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="With fewer, the label stays unconfirmed.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_rules",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="group",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="groups", to="surveys.study"
            ),
        ),
        migrations.CreateModel(
            name="Expectation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("effect", "Effect (Cohen's d)"),
                            ("dropout", "Percent who drop out"),
                            ("careless", "Percent who answer carelessly"),
                            ("ineligible", "Percent screened out"),
                            ("correlation", "Correlation of a person's ratings"),
                        ],
                        default="effect",
                        max_length=20,
                    ),
                ),
                (
                    "score",
                    models.CharField(
                        blank=True,
                        help_text="For an effect: a score, a question or one of its columns.",
                        max_length=64,
                    ),
                ),
                ("group", models.CharField(blank=True, help_text="Empty: all groups.", max_length=64)),
                (
                    "condition",
                    models.CharField(
                        blank=True, help_text="For an effect. Empty: all conditions.", max_length=64
                    ),
                ),
                (
                    "value",
                    models.FloatField(
                        help_text="An effect is in standard deviations, and negative if it lowers the score."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="expectations",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ExclusionRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="A short name, such as trust_drop.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("label", models.CharField(blank=True, help_text="How the report names it.", max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("unfinished", "Did not finish"),
                            ("straight_lining", "Gave one answer to everything"),
                            ("failed_checks", "Failed checks"),
                            ("too_fast", "Too fast"),
                            ("returned", "Returned at the recruiter"),
                            ("flagged", "Flagged in the browser"),
                            ("manual", "Excluded by hand"),
                        ],
                        default="unfinished",
                        max_length=20,
                    ),
                ),
                (
                    "questions",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="Empty: every check or, when looking for one answer to everything, every scale.",
                    ),
                ),
                (
                    "items",
                    surveys.models.fields.WordsField(blank=True, default=list, help_text="Empty: all pages."),
                ),
                (
                    "flags",
                    surveys.models.fields.WordsField(
                        blank=True, default=list, help_text="Empty: all of them."
                    ),
                ),
                ("tolerance", models.PositiveSmallIntegerField(default=0, help_text="How many are allowed.")),
                (
                    "seconds",
                    models.FloatField(
                        blank=True,
                        help_text="Excludes those who took less than this from consent to the end.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "keep_from_percent",
                    models.FloatField(
                        blank=True,
                        help_text="Analyze the unfinished who answered at least this share of the questions. Empty: none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="keep from percent answered",
                    ),
                ),
                (
                    "waived_conditions",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="Checks there do not count.",
                        verbose_name="waived in conditions",
                    ),
                ),
                (
                    "waived_groups",
                    surveys.models.fields.WordsField(
                        blank=True, default=list, verbose_name="waived for groups"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusion_rules",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Ending",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("complete", "Complete"),
                            ("no_consent", "No Consent"),
                            ("screened_out", "Screened Out"),
                            ("failed_checks", "Failed attention checks"),
                            ("withdrawn", "Withdrawn"),
                            ("full", "Full"),
                            ("closed", "Closed"),
                        ],
                        max_length=20,
                        verbose_name="ending",
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        blank=True, help_text="Replaces the standard message.", max_length=50000
                    ),
                ),
                (
                    "code",
                    models.CharField(blank=True, help_text="The code to give the recruiter.", max_length=100),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="Where to send people. {id} stands for their ID, and {NAME} for any recorded parameter.",
                        max_length=1000,
                        validators=[django.core.validators.URLValidator(schemes=["http", "https"])],
                        verbose_name="return address",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="endings",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Curve",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="A short name, such as trust_drop.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("label", models.CharField(blank=True, help_text="How the report names it.", max_length=200)),
                (
                    "before",
                    models.CharField(
                        help_text="A question or score, plotted for each item.",
                        max_length=64,
                        verbose_name="first point",
                    ),
                ),
                (
                    "after",
                    models.CharField(
                        blank=True,
                        help_text="The same rating later in the item, such as after a reference.",
                        max_length=64,
                        verbose_name="second point",
                    ),
                ),
                (
                    "against",
                    models.CharField(
                        blank=True,
                        help_text="A scale to plot against instead of the items. Accuracy against confidence is calibration.",
                        max_length=64,
                    ),
                ),
                (
                    "split_by",
                    models.CharField(
                        blank=True,
                        help_text="An attribute of the items. The report adds each of its values.",
                        max_length=100,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="curves", to="surveys.study"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="condition",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="conditions", to="surveys.study"
            ),
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        help_text="A short name, such as trust_drop.",
                        max_length=28,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("label", models.CharField(blank=True, help_text="How the report names it.", max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("groups", "One score between groups"),
                            ("conditions", "One score between conditions"),
                            ("scores", "Several scores of the same people"),
                            ("value", "One score against a fixed value"),
                            ("correlation", "Correlation of two scores"),
                        ],
                        default="groups",
                        max_length=20,
                    ),
                ),
                (
                    "score",
                    models.CharField(
                        blank=True,
                        help_text="A score, or a question (averaged over its items).",
                        max_length=64,
                    ),
                ),
                (
                    "scores",
                    surveys.models.fields.WordsField(
                        blank=True, default=list, help_text="Differences are the first minus the second."
                    ),
                ),
                (
                    "groups",
                    surveys.models.fields.WordsField(
                        blank=True,
                        default=list,
                        help_text="Empty: all groups. Differences are the first minus the second.",
                    ),
                ),
                (
                    "conditions",
                    surveys.models.fields.WordsField(
                        blank=True, default=list, help_text="Empty: all conditions."
                    ),
                ),
                (
                    "baseline",
                    models.CharField(
                        blank=True,
                        help_text="A score from before the treatment, used as a covariate.",
                        max_length=64,
                    ),
                ),
                (
                    "value",
                    models.FloatField(
                        blank=True, default=0, help_text="Such as 50 for chance in percent correct."
                    ),
                ),
                (
                    "test",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("welch", "Welch t-test"),
                            ("student", "Student t-test"),
                            ("paired", "Paired t-test"),
                            ("one_sample", "One-sample t-test"),
                            ("ancova", "Baseline as covariate (ANCOVA)"),
                            ("welch_anova", "Welch ANOVA"),
                            ("anova", "One-way ANOVA"),
                            ("repeated_anova", "Repeated-measures ANOVA"),
                            ("mann_whitney", "Mann-Whitney U"),
                            ("wilcoxon", "Wilcoxon signed-rank"),
                            ("kruskal_wallis", "Kruskal-Wallis, with Dunn's test"),
                            ("friedman", "Friedman"),
                            ("chi_square", "Chi-square"),
                            ("fisher", "Fisher's exact test"),
                            ("mcnemar", "McNemar's exact test"),
                            ("cochran", "Cochran's Q, with McNemar's test"),
                            ("pearson", "Pearson correlation"),
                            ("spearman", "Spearman correlation"),
                            ("equivalence", "Equivalence (two one-sided tests)"),
                            ("mixed", "Linear mixed model (participants and items)"),
                        ],
                        help_text="Empty: the one that suits the design.",
                        max_length=20,
                    ),
                ),
                (
                    "bound",
                    models.FloatField(
                        blank=True,
                        help_text="The smallest difference that would matter, in the score's units. Set it beforehand.",
                        null=True,
                        verbose_name="equivalence bound",
                    ),
                ),
                (
                    "pairs_only",
                    models.BooleanField(
                        default=False,
                        help_text="With three or more, test each pair and skip the overall test.",
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("primary", "Primary"),
                            ("secondary", "Secondary"),
                            ("as_published", "As published"),
                        ],
                        default="primary",
                        max_length=20,
                    ),
                ),
                (
                    "family",
                    models.CharField(
                        blank=True,
                        help_text="Comparisons of one family are corrected together. Empty: those with the same role.",
                        max_length=60,
                    ),
                ),
                (
                    "correction",
                    models.CharField(
                        choices=[("holm", "Holm"), ("bonferroni", "Bonferroni"), ("none", "None")],
                        default="holm",
                        max_length=20,
                    ),
                ),
                (
                    "alpha",
                    models.FloatField(
                        default=0.05,
                        help_text="The significance level. It also sets the intervals.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0001),
                            django.core.validators.MaxValueValidator(0.25),
                        ],
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comparisons",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="block",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="blocks", to="surveys.study"
            ),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cohort", models.PositiveIntegerField()),
                ("group", models.CharField(max_length=64)),
                ("finished", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "target",
                    models.PositiveIntegerField(
                        blank=True, help_text="Empty: the study's target.", null=True
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tallies",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="tally",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participants",
                to="surveys.tally",
            ),
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.PositiveIntegerField(default=0)),
                ("options", models.JSONField(blank=True, default=dict)),
                ("kind", models.CharField(choices=surveys.models.plugins.task_choices, max_length=30)),
                (
                    "prefix",
                    models.CharField(
                        blank=True,
                        help_text="Starts the names of its answers and measures, where an item meets the task twice.",
                        max_length=12,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z][A-Za-z0-9_]*\\Z",
                                "Start with a letter, and use only A to Z, digits and underscores.",
                            )
                        ],
                    ),
                ),
                (
                    "condition",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty: all conditions.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="surveys.condition",
                    ),
                ),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="surveys.stage"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "condition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveys.condition"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to="surveys.item",
                    ),
                ),
                (
                    "translation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="stimuli.translation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("cohort", models.PositiveIntegerField()),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("design_json", models.TextField()),
                ("document_json", models.TextField()),
                ("targets", models.JSONField(default=dict)),
                ("refill", models.BooleanField(default=False)),
                ("published_at", models.DateTimeField(auto_now_add=True)),
                (
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="surveys.study",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "base_manager_name": "objects",
            },
        ),
        migrations.AddField(
            model_name="study",
            name="current_version",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="surveys.version",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participants",
                to="surveys.version",
            ),
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(blank=True, max_length=50000, verbose_name="question text")),
                (
                    "options",
                    surveys.models.fields.LinesField(blank=True, default=list, help_text="One a line."),
                ),
                (
                    "answer_key",
                    surveys.models.fields.CodesField(
                        blank=True,
                        default=list,
                        help_text="The right codes. Options count from 1 unless the question has codes.",
                    ),
                ),
                ("bonus_per_point", models.FloatField(blank=True, null=True)),
                (
                    "condition",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty: all conditions.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="surveys.condition",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wordings",
                        to="surveys.item",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveys.question"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("block", "key"), name="item_key"),
        ),
        migrations.AddConstraint(
            model_name="stage",
            constraint=models.UniqueConstraint(fields=("block", "key"), name="stage_key"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("stage", "key"), name="question_key"),
        ),
        migrations.AddConstraint(
            model_name="cue",
            constraint=models.UniqueConstraint(fields=("stage", "key", "condition"), name="cue_key"),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="score_key"),
        ),
        migrations.AddConstraint(
            model_name="scale",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="scale_key"),
        ),
        migrations.AddConstraint(
            model_name="group",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="group_key"),
        ),
        migrations.AddConstraint(
            model_name="exclusionrule",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="exclusionrule_key"),
        ),
        migrations.AddConstraint(
            model_name="ending",
            constraint=models.UniqueConstraint(fields=("study", "kind"), name="ending_kind"),
        ),
        migrations.AddConstraint(
            model_name="curve",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="curve_key"),
        ),
        migrations.AddConstraint(
            model_name="condition",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="condition_key"),
        ),
        migrations.AddConstraint(
            model_name="comparison",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="comparison_key"),
        ),
        migrations.AddConstraint(
            model_name="block",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="block_key"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("study", "cohort", "group"), name="tally_group"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("stage", "condition"), name="task_condition"),
        ),
        migrations.AddConstraint(
            model_name="variant",
            constraint=models.UniqueConstraint(fields=("item", "condition"), name="variant_condition"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="version_number"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(("status", "incomplete")),
                fields=["tally", "last_active_at"],
                name="participant_under_way",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="participant_code"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("token",), name="participant_token"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("study", "recruiter_digest"), name="participant_recruiter_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="wording",
            constraint=models.UniqueConstraint(
                fields=("item", "question", "condition"), name="wording_condition"
            ),
        ),
    ]
