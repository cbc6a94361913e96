import functools
from typing import Any

import msgspec
from django.conf import settings
from django.db import models

from analysis.spec.design import Design
from analysis.spec.format1 import with_levels
from surveys.models.documents import Document
from surveys.models.study import Study


class VersionManager(models.Manager["Version"]):
    def get_queryset(self) -> models.QuerySet["Version"]:
        return super().get_queryset().defer("design_json", "document_json")


class Version(models.Model):
    """A published study. It never changes."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    # Versions of one cohort share their counts and are analyzed together. Starting afresh begins the next.
    cohort = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, db_index=True)
    # Text, because PostgreSQL's JSON type would reorder the keys.
    design_json = models.TextField()
    document_json = models.TextField()
    # The sample as preregistered. The study's own targets stay editable.
    targets = models.JSONField(default=dict)
    refill = models.BooleanField(default=False)
    published_at = models.DateTimeField(auto_now_add=True)
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    objects = VersionManager()

    class Meta:
        ordering = ["number"]
        base_manager_name = "objects"
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="version_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A published version never changes.")
        super().save(*args, **options)

    @property
    def design(self) -> Design:
        return design_with_digest(self.digest)

    def has_design(self, design: Design) -> bool:
        """Whether storing this design would change nothing. An earlier release wrote it in other bytes."""
        encode = msgspec.json.encode
        return encode(read_design(encode(design))) == encode(self.design)

    @property
    def document(self) -> Document:
        """The study file as published, plan included, without the settings that change while it runs."""
        return msgspec.json.decode(self.document_json)


@functools.lru_cache(maxsize=64)
def design_with_digest(digest: str) -> Design:
    """Return a published design, which each process reads from the database once."""
    stored = Version.objects.filter(digest=digest).values_list("design_json", flat=True)[0]
    return read_design(stored)


def read_design(stored: str | bytes) -> Design:
    return with_levels(msgspec.json.decode(stored, type=Design))
