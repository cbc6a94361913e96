from django.db import models

from surveys.models.study import Study


class Summary(models.Model):
    """A result that the worker keeps ready, so that no request analyzes. Deleting it loses only time."""

    class Kind(models.TextChoices):
        EXCLUSIONS = "exclusions"
        CURVES = "curves"

    study = models.ForeignKey(Study, models.CASCADE, related_name="summaries", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    simulated = models.BooleanField()
    # The counts as JSON, or the curves as SVG.
    content = models.TextField(blank=True)
    # Why it could not be worked out. The content is then empty.
    problem = models.TextField(blank=True)

    # The state that it was made from. While the `basis` holds, it can only lack the newest finishers.
    basis = models.CharField(max_length=64, blank=True)
    # These two change with each finisher. The `mark` also covers imports and the plan's curves.
    mark = models.CharField(max_length=64, blank=True)
    places_filled = models.PositiveIntegerField(default=0)
    # No mark covers the code, or whatever made it fail.
    expires = models.DateTimeField(null=True)
    # Someone is looking at it, and it is out of date.
    is_wanted = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["study", "kind", "simulated"], name="summary_kind")]

    def __str__(self) -> str:
        return self.kind
