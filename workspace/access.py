"""Who may see and edit a study or a collection."""

from typing import Any, Self

from django.conf import settings
from django.db import models


class SharedQuerySet(models.QuerySet):
    def visible_to(self, user: Any) -> Self:
        return self._shared_with(user, "editors", "analysts")

    def editable_by(self, user: Any) -> Self:
        return self._shared_with(user, "editors")

    def _shared_with(self, user: Any, *roles: str) -> Self:
        if user.is_superuser:
            return self
        allowed = models.Q(owner=user)
        for role in roles:
            allowed |= models.Q(pk__in=self.model._base_manager.filter(**{role: user}).values("pk"))
        return self.filter(allowed)


class Shared(models.Model):
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="owned_%(class)s_set"
    )
    editors = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, related_name="edited_%(class)s_set", help_text="May change it."
    )
    analysts = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="analyzed_%(class)s_set",
        help_text="May read and download it, and change nothing.",
    )

    objects = SharedQuerySet.as_manager()

    class Meta:
        abstract = True
