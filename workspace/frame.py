"""The frame around admin's pages of a study or a collection: their addresses, tabs and access."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from analysis.errors import InputError
from workspace.access import Role, Shared

Subject = TypeVar("Subject", bound=Shared)
View = Callable[..., HttpResponseBase]


class AdminRequest(HttpRequest):
    """The type of a request that has passed admin's login."""

    user: User
    frame: "Frame"  # set by `Area.enter`


def signed_in(request: HttpRequest) -> AdminRequest:
    """Return the request with its narrower type, for methods whose signature Django fixes."""
    return cast(AdminRequest, request)


@dataclass(frozen=True)
class AdminPage(Generic[Subject]):
    """A registered view. `Area.page` explains the fields."""

    route: str
    name: str
    view: View
    tab: str
    order: int
    under: str
    get: Role
    post: Role
    shown: Callable[[Subject], bool] | None
    retry: bool


class Tab(NamedTuple):
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Frame(Generic[Subject]):
    """What a request is about, and its user's role there. Templates read it as `request.frame`."""

    area: "Area[Subject]"
    subject: Subject
    role: Role
    tab: str  # the name of the page whose tab is current

    @property
    def can_edit(self) -> bool:
        return self.role >= Role.EDITOR

    @property
    def is_owner(self) -> bool:
        return self.role >= Role.OWNER

    def require(self, role: Role) -> None:
        if self.role < role:
            raise PermissionDenied

    def lock_subject(self) -> None:
        """Take turns with commands that change it. Participants' rows refer to it without waiting."""
        self.area.model.objects.select_for_update(no_key=True).filter(pk=self.subject.pk).first()

    def tabs(self) -> list[Tab]:
        tabs = []
        for page in sorted(self.area.pages.values(), key=lambda page: page.order):
            if not page.tab or self.role < page.get:
                continue
            if page.shown is None or page.shown(self.subject):
                tabs.append(Tab(page.tab, self.area.page_url(self.subject, page.name), page.name == self.tab))
        return tabs


class Area(Generic[Subject]):
    """All the pages about one kind of shared object."""

    def __init__(self, model: type[Subject], url_prefix: str) -> None:
        self.model = model
        self.noun = model.__name__.lower()
        self.url_prefix = url_prefix
        self.pages: dict[str, AdminPage[Subject]] = {}

    def page(
        self,
        route: str,
        name: str,
        *,
        tab: str = "",
        order: int = 0,
        under: str = "",
        get: Role = Role.ANALYST,
        post: Role = Role.EDITOR,
        shown: Callable[[Subject], bool] | None = None,
        retry: bool = False,
    ) -> Callable[[View], View]:
        """Serve `view(request, subject, ...)` at `<id>/<route>`, as the URL `admin:<url_prefix>_<name>`.

        A page either has a `tab` of its own, placed by `order`, or lies `under` the page that has its tab.
        `shown` tells which subjects get the tab. `get` and `post` are the least roles that may read and send.

        When the view raises an InputError, a GET shows the message in place of the page, and a POST shows
        it on the page's tab. With `retry`, both lead back to the page itself, without its query.
        """

        def register(view: View) -> View:
            self.pages[name] = AdminPage(route, name, view, tab, order, under, get, post, shown, retry)
            return view

        return register

    def urls(self, site: admin.AdminSite) -> list[URLPattern]:
        patterns = []
        for page in self.pages.values():
            # `wraps` carries over marks on the view, such as `csrf_exempt`.
            view: View = functools.wraps(page.view)(functools.partial(self._respond, page))
            route, name = f"<int:{self.noun}_id>/{page.route}", f"{self.url_prefix}_{page.name}"
            patterns.append(path(route, site.admin_view(view), name=name))
        return patterns

    def page_url(self, subject: Subject, name: str, *arguments: int | str) -> str:
        return reverse(f"admin:{self.url_prefix}_{name}", args=[subject.pk, *arguments])

    def to_page(self, subject: Subject, name: str, *arguments: int | str) -> HttpResponseRedirect:
        return HttpResponseRedirect(self.page_url(subject, name, *arguments))

    def enter(self, request: AdminRequest, pk: int | str, tab: str) -> Frame[Subject]:
        """Set `request.frame`. Someone with no role gets a 404, and cannot tell that the subject exists."""
        subject = get_object_or_404(self.model.objects.visible_to(request.user), pk=pk)
        request.frame = Frame(self, subject, subject.role_of(request.user), tab)
        return request.frame

    def frame_of(self, request: HttpRequest) -> Frame[Subject]:
        return signed_in(request).frame

    def _respond(
        self, page: AdminPage[Subject], request: AdminRequest, **arguments: int | str
    ) -> HttpResponseBase:
        frame = self.enter(request, arguments.pop(f"{self.noun}_id"), page.under or page.name)
        reading = request.method in ("GET", "HEAD")
        frame.require(page.get if reading else page.post)
        try:
            # A save that is refused half-way leaves nothing behind. `saving.guard` marks the request.
            with transaction.atomic() if hasattr(request, "is_saving") else nullcontext():
                return page.view(request, frame.subject, **arguments)
        except InputError as error:
            # A GET with no query to drop would fail again, so sending it back would loop.
            retries = page.retry and (not reading or bool(request.GET))
            if reading and not retries:
                return render(request, "admin/workspace/problem.html", problem=str(error))
            messages.error(request, str(error))
            return HttpResponseRedirect(request.path) if retries else self.to_page(frame.subject, frame.tab)


def entered_frame(request: HttpRequest) -> Frame | None:
    """Return None outside the pages of a study or collection."""
    return getattr(request, "frame", None)


def render(request: HttpRequest, template: str, /, **context: object) -> TemplateResponse:
    """Return an admin page. Inside a frame it also gets `study` or `collection`, `can_edit` and a title."""
    defaults = admin.site.each_context(request)
    if frame := entered_frame(request):
        defaults[frame.area.noun] = frame.subject
        defaults["can_edit"] = frame.can_edit
        defaults["title"] = frame.area.pages[frame.tab].tab
    return TemplateResponse(request, template, defaults | context)
