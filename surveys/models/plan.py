"""The working analysis plan. It names the draft's parts by key, so editing the draft deletes none of it."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from analysis.spec import plan
from surveys.models.fields import LinesField, Ordered, WordsField, key_field
from surveys.models.study import Study


def name_field(*args: Any, **options: Any) -> models.CharField:
    return models.CharField(*args, max_length=64, blank=True, **options)


def split_field() -> models.CharField:
    return models.CharField(
        max_length=100, blank=True, help_text="An attribute of the items. The report adds each of its values."
    )


class PlanPart(Ordered):
    key = key_field("A short name, such as trust_drop.")
    label = models.CharField(max_length=200, blank=True, help_text="How the report names it.")

    # By kind: the fields that it reads, and those of them that may not be empty.
    FIELDS_BY_KIND: dict[str, tuple[str, ...]] = {}
    REQUIRED_BY_KIND: dict[str, tuple[str, ...]] = {}

    class Meta(Ordered.Meta):
        abstract = True
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="%(class)s_key")]

    def __str__(self) -> str:
        return self.key

    def clean(self) -> None:
        kind = getattr(self, "kind", "")
        if kind not in self.FIELDS_BY_KIND:
            return
        required = self.REQUIRED_BY_KIND.get(kind, ())
        errors = {name: "This kind needs it." for name in required if not getattr(self, name)}
        for name in self.unused_fields(kind):
            if getattr(self, name) != self._meta.get_field(name).get_default():  # type: ignore[union-attr]
                errors[name] = "This kind does not use it."
        if errors:
            raise ValidationError(errors)

    @classmethod
    def unused_fields(cls, kind: str) -> set[str]:
        return set().union(*cls.FIELDS_BY_KIND.values()) - set(cls.FIELDS_BY_KIND.get(kind, ()))


class Score(PlanPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="scores")
    kind = models.CharField(max_length=20, choices=plan.SCORE_KINDS, default="answer")
    question = name_field("of", help_text="A question, a measure or another score.")
    questions = WordsField(
        help_text="For percent correct, empty means every question with an answer key. "
        "For a ranking, one score for each option in turn, where the highest should rank first."
    )
    add = WordsField(help_text="Questions, measures or other scores.")
    subtract = WordsField()
    found = name_field(help_text="How many the participant marked. “Of” counts the right ones among them.")
    expected = name_field(help_text="How many there were to find.")
    item = name_field()
    items = WordsField(help_text="Empty: all items.")
    conditions = WordsField("only in conditions", help_text="Empty: all conditions.")
    having = LinesField("only items with", help_text="By their label or an attribute. Empty: all items.")
    split_by = split_field()

    FIELDS_BY_KIND = plan.SCORE_FIELDS
    REQUIRED_BY_KIND = {
        **dict.fromkeys(("answer", "mean", "total", *plan.DETECTION_KINDS), ("question",)),
        **dict.fromkeys(("change", "drop", "recovery"), ("question", "item")),
        "scale": ("questions",),
        "sum": ("add",),
        **plan.COUNTS,
        "agreement": ("question", "questions"),
    }


class ExclusionRule(PlanPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="exclusion_rules")
    kind = models.CharField(max_length=20, choices=plan.RULE_KINDS, default="unfinished")
    questions = WordsField(
        help_text="Empty: every check or, when looking for one answer to everything, every scale."
    )
    items = WordsField(help_text="Empty: all pages.")
    flags = WordsField(help_text="Empty: all of them.")
    tolerance = models.PositiveSmallIntegerField(default=0, help_text="How many are allowed.")
    seconds = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Excludes those who took less than this from consent to the end.",
    )
    keep_from_percent = models.FloatField(
        "keep from percent answered",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="Analyze the unfinished who answered at least this share of the questions. Empty: none.",
    )
    waived_conditions = WordsField("waived in conditions", help_text="Checks there do not count.")
    waived_groups = WordsField("waived for groups")

    FIELDS_BY_KIND = plan.RULE_FIELDS
    REQUIRED_BY_KIND = {"too_fast": ("seconds",)}


class Comparison(PlanPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="comparisons")
    kind = models.CharField(max_length=20, choices=plan.COMPARISON_KINDS, default="groups")
    score = name_field(help_text="A score, or a question (averaged over its items).")
    scores = WordsField(help_text="Differences are the first minus the second.")
    groups = WordsField(help_text="Empty: all groups. Differences are the first minus the second.")
    conditions = WordsField(help_text="Empty: all conditions.")
    baseline = name_field(help_text="A score from before the treatment, used as a covariate.")
    value = models.FloatField(default=0, blank=True, help_text="Such as 50 for chance in percent correct.")
    test = models.CharField(
        max_length=20, choices=plan.TESTS, blank=True, help_text="Empty: the one that suits the design."
    )
    bound = models.FloatField(
        "equivalence bound",
        null=True,
        blank=True,
        help_text="The smallest difference that would matter, in the score's units. Set it beforehand.",
    )
    pairs_only = models.BooleanField(
        default=False, help_text="With three or more, test each pair and skip the overall test."
    )
    role = models.CharField(max_length=20, choices=plan.ROLES, default="primary")
    family = models.CharField(
        max_length=60,
        blank=True,
        help_text="Comparisons of one family are corrected together. Empty: those with the same role.",
    )
    correction = models.CharField(max_length=20, choices=plan.CORRECTIONS, default="holm")
    alpha = models.FloatField(
        default=0.05,
        validators=[MinValueValidator(0.0001), MaxValueValidator(0.25)],
        help_text="The significance level. It also sets the intervals.",
    )

    FIELDS_BY_KIND = plan.COMPARISON_FIELDS
    REQUIRED_BY_KIND = {
        **dict.fromkeys(("groups", "conditions", "value"), ("score",)),
        **dict.fromkeys(("scores", "correlation"), ("scores",)),
    }

    def clean(self) -> None:
        super().clean()
        if (self.test == "equivalence") != (self.bound is not None):
            raise ValidationError(
                {"bound": "The equivalence test needs a bound, and no other test takes one."}
            )
        if self.bound is not None and self.bound <= 0:
            raise ValidationError({"bound": "The bound must be above zero."})


class Curve(PlanPart):
    study = models.ForeignKey(Study, models.CASCADE, related_name="curves")
    before = models.CharField(
        "first point", max_length=64, help_text="A question or score, plotted for each item."
    )
    after = name_field(
        "second point", help_text="The same rating later in the item, such as after a reference."
    )
    against = name_field(
        help_text="A scale to plot against instead of the items. Accuracy against confidence is calibration."
    )
    split_by = split_field()

    def clean(self) -> None:
        if self.against and self.after:
            raise ValidationError({"after": "A curve against a scale has no second point."})
        if self.split_by and not self.against:
            raise ValidationError({"split_by": "Only a curve against a scale can be split."})
