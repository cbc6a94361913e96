from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from stimuli.admin import browsing, collections, engines, labels, material, passages, selections
from stimuli.admin.frame import CollectionViews
from stimuli.admin.importing import ImportViews
from stimuli.admin.scoring import ScoreViews
from stimuli.models import Collection


@admin.register(Collection)
class CollectionAdmin(ImportViews, ScoreViews, CollectionViews):
    """Sharing decides who may do what. Django's model permissions play no part."""

    def get_queryset(self, request: HttpRequest) -> Any:
        return Collection.objects.visible_to(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.admin_site.has_permission(request)

    has_module_permission = has_add_permission

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or self.get_queryset(request).contains(obj)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or Collection.objects.editable_by(request.user).contains(obj)
