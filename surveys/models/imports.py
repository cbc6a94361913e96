"""What it takes to undo an import of responses. No file is kept, nor its name, which may be an ID."""

from django.conf import settings
from django.db import models

from surveys.models.records import Participant
from surveys.models.study import Study


class Import(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="imports", db_index=False)
    number = models.PositiveIntegerField()
    # Empty for the one that stands for all imports made by version 0.1.0.
    stored_at = models.DateTimeField(null=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Each participant whom it added has one of these as their `batch`.
    batches = models.JSONField(default=list)
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="import_number")]

    def __str__(self) -> str:
        return f"import {self.number}"

    def added(self) -> models.QuerySet[Participant]:
        people = Participant.objects.filter(study=self.study_id, batch__in=self.batches)
        return people.exclude(origin=Participant.Origin.PENDING)


class ImportChange(models.Model):
    """What an import did to someone who was stored before it. Erasing them deletes this."""

    made_by = models.ForeignKey(Import, models.CASCADE, related_name="changes")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="+")
    gave_recruiter_id = models.BooleanField()
    # The partial response that it replaced, as JSON, if it did.
    earlier = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"a change by {self.made_by}"


class ErasedName(models.Model):
    """Someone who was erased, and whose import was then undone. No later import brings their answers back."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erased_names")
    # A purge empties it, if it is a recruiter ID or was made from one.
    code = models.CharField(max_length=100, blank=True)
    is_recruiter_id = models.BooleanField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.code
