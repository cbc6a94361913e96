"""What the researcher expects to happen. Only simulations and rehearsals read it."""

from django.core.exceptions import ValidationError
from django.db import models

from analysis.rehearsal import assumptions
from surveys.models.fields import Ordered
from surveys.models.plan import name_field
from surveys.models.study import Study


class Expectation(Ordered):
    study = models.ForeignKey(Study, models.CASCADE, related_name="expectations")
    kind = models.CharField(max_length=20, choices=assumptions.KINDS, default="effect")
    score = name_field(help_text="For an effect: a score, a question or one of its columns.")
    group = name_field(help_text="Empty: all groups.")
    condition = name_field(help_text="For an effect. Empty: all conditions.")
    value = models.FloatField(
        help_text="An effect is in standard deviations, and negative if it lowers the score. For an SD "
        "between passages or people, the noise in one trial is 1."
    )

    def __str__(self) -> str:
        return self.assumption.title

    @property
    def assumption(self) -> assumptions.Assumption:
        return assumptions.Assumption(self.kind, self.value, self.score, self.group, self.condition)

    def clean(self) -> None:
        if self.value is not None and self.kind in assumptions.KINDS and (faults := self.assumption.faults()):
            raise ValidationError(faults)
