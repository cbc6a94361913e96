"""Importing a module here adds its pages to admin."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path

from stimuli.admin import (
    browsing,
    collections,
    engines,
    importing,
    labels,
    material,
    passages,
    scoring,
    selections,
)
from stimuli.admin.frame import COLLECTIONS
from stimuli.models import Collection
from workspace.frame import View


@admin.register(Collection)
class CollectionAdmin(admin.ModelAdmin):
    """Sharing decides who may do what. Django's model permissions play no part."""

    def get_urls(self) -> list[URLPattern]:
        unframed: dict[str, tuple[str, View]] = {
            "changelist": ("", collections.list_collections),
            "add": ("add/", collections.add_collection),
            "import": ("import/", importing.import_files),
        }
        named = [
            path(route, self.admin_site.admin_view(view), name=f"stimuli_collection_{name}")
            for name, (route, view) in unframed.items()
        ]
        return [*named, *COLLECTIONS.urls(self.admin_site)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        return Collection.objects.visible_to(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.admin_site.has_permission(request)

    has_module_permission = has_add_permission

    def has_view_permission(self, request: HttpRequest, obj: Collection | None = None) -> bool:
        return obj is None or self.get_queryset(request).contains(obj)

    def has_change_permission(self, request: HttpRequest, obj: Collection | None = None) -> bool:
        return obj is None or Collection.objects.editable_by(request.user).contains(obj)
