"""Who may see and edit a study or a collection."""

import enum
from typing import Self, TypeAlias

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.contenttypes.fields import GenericRelation
from django.db import models

# The type of `request.user`. Admin has signed the user in before any of our code sees one.
RequestUser: TypeAlias = User | AnonymousUser


class Role(enum.IntEnum):
    """Each role may do all that the ones before it may."""

    ANALYST = 1
    EDITOR = 2
    OWNER = 3


class SharedQuerySet(models.QuerySet):
    def visible_to(self, user: RequestUser) -> Self:
        return self._shared_with(user, "editors", "analysts")

    def editable_by(self, user: RequestUser) -> Self:
        return self._shared_with(user, "editors")

    def _shared_with(self, user: RequestUser, *roles: str) -> Self:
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
    jobs = GenericRelation("workspace.Job")  # so that deleting it deletes them

    objects = SharedQuerySet.as_manager()

    class Meta:
        abstract = True

    def role_of(self, user: User) -> Role:
        """Return the role of a user who can see this. A superuser counts as its owner."""
        if user.is_superuser or self.owner_id == user.pk:
            return Role.OWNER
        if self.editors.filter(pk=user.pk).exists():
            return Role.EDITOR
        return Role.ANALYST
