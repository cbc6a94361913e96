"""The pages of a study in admin: their addresses, their tabs, and who may open them."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.http import content_disposition_header

from analysis.errors import InputError
from surveys.models import Study

View = Callable[..., HttpResponseBase]


class Role(enum.IntEnum):
    ANALYST = 1
    EDITOR = 2
    OWNER = 3


def role_in(study: Study, user: Any) -> Role:
    """For a study that the user can see. A superuser counts as its owner."""
    if user.is_superuser or study.owner_id == user.pk:
        return Role.OWNER
    return Role.EDITOR if study.editors.filter(pk=user.pk).exists() else Role.ANALYST


@dataclass(frozen=True)
class StudyPage:
    route: str
    name: str
    view: View
    tab: str
    order: int
    under: str
    get: Role
    post: Role
    shown: Callable[[Study], bool] | None

    def respond(self, request: HttpRequest, study_id: int, **arguments: Any) -> HttpResponseBase:
        frame = enter(request, study_id, self.under or self.name)
        reading = request.method in ("GET", "HEAD")
        if frame.role < (self.get if reading else self.post):
            raise PermissionDenied
        try:
            return self.view(request, frame.study, **arguments)
        except InputError as error:
            if reading:
                return render(request, "admin/study/problem.html", problem=str(error))
            messages.error(request, str(error))
            return to_page(frame.study, frame.tab)


PAGES: dict[str, StudyPage] = {}


def study_page(
    route: str,
    name: str,
    *,
    tab: str = "",
    order: int = 0,
    under: str = "",
    get: Role = Role.ANALYST,
    post: Role = Role.EDITOR,
    shown: Callable[[Study], bool] | None = None,
) -> Callable[[View], View]:
    """Serves `view(request, study, ...)` as the URL `admin:study_<name>`.

    A page either has a `tab` of its own or lies `under` another's. `shown` tells which studies get the tab.
    """

    def register(view: View) -> View:
        PAGES[name] = StudyPage(route, name, view, tab, order, under, get, post, shown)
        return view

    return register


def study_urls(site: admin.AdminSite) -> list[URLPattern]:
    def guarded(page: StudyPage) -> Any:
        return site.admin_view(functools.wraps(page.view)(functools.partial(page.respond)))

    return [
        path(f"<int:study_id>/{page.route}", guarded(page), name=f"study_{page.name}")
        for page in PAGES.values()
    ]


@dataclass(frozen=True)
class Frame:
    """What templates know as `request.frame`."""

    study: Study
    role: Role
    tab: str

    @property
    def can_edit(self) -> bool:
        return self.role >= Role.EDITOR

    @property
    def is_owner(self) -> bool:
        return self.role >= Role.OWNER

    @property
    def tabs(self) -> list[tuple[StudyPage, str]]:
        pages = [page for page in PAGES.values() if page.tab and self.role >= page.get]
        pages = [page for page in pages if page.shown is None or page.shown(self.study)]
        return [
            (page, page_url(self.study, page.name)) for page in sorted(pages, key=lambda page: page.order)
        ]


def enter(request: HttpRequest, study_id: int, tab: str) -> Frame:
    """Someone with no part in the study cannot tell that it exists."""
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=study_id)
    frame = request.frame = Frame(study, role_in(study, request.user), tab)  # type: ignore[attr-defined]
    return frame


def frame_of(request: HttpRequest) -> Frame:
    return request.frame  # type: ignore[attr-defined]


def page_url(study: Study, name: str, *arguments: Any) -> str:
    return reverse(f"admin:study_{name}", args=[study.pk, *arguments])


def to_page(study: Study, name: str, *arguments: Any) -> HttpResponseRedirect:
    return HttpResponseRedirect(page_url(study, name, *arguments))


def render(request: HttpRequest, template: str, /, **context: Any) -> TemplateResponse:
    frame = frame_of(request)
    shared = {"study": frame.study, "can_edit": frame.can_edit, "title": PAGES[frame.tab].tab}
    return TemplateResponse(request, template, {**admin.site.each_context(request), **shared, **context})


def study_admin() -> admin.ModelAdmin:
    return admin.site.get_model_admin(Study)


def text_file(content: Any, name: str, content_type: str, *, download: bool = True) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(download, name) or ""}
    return HttpResponse(content, f"{content_type}; charset=utf-8", headers=headers)
