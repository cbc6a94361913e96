"""A stage's cues and its task. What each kind can be told is a form in its own folder."""

from collections.abc import Mapping

from django.core.validators import MaxValueValidator
from django.db import models

from surveys.cues import cue_kinds
from surveys.models.fields import changed_options, key_field, validate_key
from surveys.models.identities import Identified
from surveys.models.pages import Stage
from surveys.models.trials import Condition
from surveys.plugins import Plugin
from surveys.tasks import task_kinds


def cue_choices() -> dict[str, str]:
    return {name: kind.title for name, kind in cue_kinds().items()}


def task_choices() -> dict[str, str]:
    return {name: kind.title for name, kind in task_kinds().items()}


class PluginUse(Identified):
    kind: models.CharField
    condition = models.ForeignKey(
        Condition, models.CASCADE, null=True, blank=True, related_name="+", help_text="Empty: all conditions."
    )
    # Only those that differ from their defaults.
    options = models.JSONField(default=dict, blank=True)

    WITHIN = ("stage__block", "stage")
    TO_STUDY = "stage__block__study"

    class Meta(Identified.Meta):
        abstract = True

    @staticmethod
    def kinds() -> Mapping[str, Plugin]:
        raise NotImplementedError

    def clean(self) -> None:
        if plugin := self.kinds().get(self.kind):
            self.options = changed_options(plugin, self.options or {})
            plugin.check_storable(self.options)


class Cue(PluginUse):
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="cues")
    key = key_field("The export records under this name what each person saw.")
    kind = models.CharField(max_length=30, choices=cue_choices)
    wrong_percent = models.PositiveSmallIntegerField(
        "wrong on percent of items",
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="Which items is drawn for each participant, and exported.",
    )

    kinds = staticmethod(cue_kinds)

    class Meta(PluginUse.Meta):
        constraints = [models.UniqueConstraint(fields=["stage", "key", "condition"], name="cue_key")]

    def __str__(self) -> str:
        return self.key


class Task(PluginUse):
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=30, choices=task_choices)
    prefix = models.CharField(
        max_length=12,
        blank=True,
        validators=[validate_key],
        help_text="Starts the names of its answers and measures, where an item meets the task twice.",
    )

    kinds = staticmethod(task_kinds)
    NAMED_BY = "prefix"

    class Meta(PluginUse.Meta):
        constraints = [models.UniqueConstraint(fields=["stage", "condition"], name="task_condition")]

    def __str__(self) -> str:
        return self.get_kind_display()
