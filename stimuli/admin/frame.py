"""The pages of a collection in admin: their addresses, and who may open them."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseRedirect, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from analysis.errors import InputError
from stimuli.models import Collection

View = Callable[..., HttpResponseBase]
Role = Literal["analyst", "editor", "owner"]
ROUTES: list[tuple[str, View, str]] = []


class CollectionViews(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        guarded: Any = self.admin_site.admin_view
        return [path(route, guarded(view), name=f"stimuli_{name}") for route, view, name in ROUTES]


def has_role(user: Any, collection: Collection, role: Role) -> bool:
    """For a collection that the user can see."""
    if role == "owner":
        return user.is_superuser or collection.owner_id == user.pk
    return role == "analyst" or Collection.objects.editable_by(user).contains(collection)


def visible_collection(request: HttpRequest, pk: int) -> Collection:
    """Someone with no part in a collection cannot tell that it exists."""
    return get_object_or_404(Collection.objects.visible_to(request.user), pk=pk)


def collection_page(
    route: str, name: str, *, get: Role = "analyst", post: Role = "editor"
) -> Callable[[View], View]:
    """Serves `view(request, collection, ...)` as the URL `admin:stimuli_<name>`."""

    def register(view: View) -> View:
        @functools.wraps(view)
        def respond(request: HttpRequest, collection_id: int, **arguments: Any) -> HttpResponseBase:
            collection, reading = (
                visible_collection(request, collection_id),
                request.method in ("GET", "HEAD"),
            )
            if not has_role(request.user, collection, get if reading else post):
                raise PermissionDenied
            try:
                return view(request, collection, **arguments)
            except InputError as error:
                messages.error(request, str(error))
                return HttpResponseRedirect(request.path)

        ROUTES.append((f"<int:collection_id>/{route}", respond, name))
        return view

    return register


def page_url(collection: Collection, name: str, *arguments: Any) -> str:
    return reverse(f"admin:stimuli_{name}", args=[collection.pk, *arguments])


def to_page(collection: Collection, name: str, *arguments: Any) -> HttpResponseRedirect:
    return HttpResponseRedirect(page_url(collection, name, *arguments))


def render(
    request: HttpRequest, template: str, collection: Collection | None = None, /, **context: Any
) -> TemplateResponse:
    if collection:
        context["collection"] = collection
        context["can_edit"] = has_role(request.user, collection, "editor")
    return TemplateResponse(
        request, f"admin/stimuli/{template}.html", {**admin.site.each_context(request), **context}
    )


def with_progress(page: TemplateResponse, steps: Iterable[int], total: int) -> StreamingHttpResponse:
    """The page arrives as the work goes on, which shows progress and keeps a proxy from timing out."""
    before, _, after = page.rendered_content.partition("<!-- progress -->")

    def parts() -> Iterator[str]:
        yield before
        done, shown = 0, -1
        try:
            for count in steps:
                done += count
                if (percent := 100 * done // total) > shown:
                    shown = percent
                    yield format_html('<progress aria-label="Done" max="100" value="{}"></progress>', percent)
        except InputError as error:
            # The rest of the page would tell of success.
            yield format_html('<p class="notice warn" role="alert">{}</p>', error)
        else:
            yield after

    return StreamingHttpResponse(parts(), headers={"X-Accel-Buffering": "no"})
