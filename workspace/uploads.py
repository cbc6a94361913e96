"""The admin flow of every upload: choose files, see a preview with the column mapping, confirm."""

import uuid
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.text import Truncator

from analysis.errors import InputError
from analysis.tables import File, Table, read_table
from analysis.tables.files import MEGABYTE, check_size
from workspace.models import Upload

KEPT_FOR = timedelta(hours=2)
MOST_UPLOADED_BYTES = 100 * MEGABYTE
PREVIEW_ROWS = 8
Files = dict[str, list[File]]


@dataclass
class Preview:
    summary: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()


class TableFileForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV, XLSX or JSON Lines, gzipped or not.")


class UploadFlow:
    """Subclass it, and return `MyFlow(model_admin, request, obj).respond()` from an admin view.

    The view checks permissions. An InputError from any step is shown on the page.
    """

    title = "Import a table"
    help = ""
    confirm_label = "Import"
    file_form: type[forms.Form] = TableFileForm
    template = "admin/uploads/flow.html"

    def __init__(self, model_admin: admin.ModelAdmin, request: HttpRequest, obj: Any = None) -> None:
        self.model_admin, self.request, self.obj = model_admin, request, obj
        self._table: Table | None = None

    def expect(self) -> Iterable[str]:
        return ()

    def mapping_form(self, files: Files, data: QueryDict | None) -> forms.Form | None:
        """The choices shown beside the preview. Its initial values make the first preview."""
        return None

    def preview(self, files: Files, form: Any) -> Preview:
        table = self.table(files)
        return Preview([f"{len(table.rows):,} rows."], table.columns, table.rows)

    def apply(self, files: Files, form: Any) -> HttpResponse:
        raise NotImplementedError

    def table(self, files: Files) -> Table:
        if self._table is None:
            self._table = read_table(next(iter(files.values()))[0], self.expect())
        return self._table

    def respond(self) -> HttpResponse:
        Upload.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()
        if "upload" not in self.request.GET:
            return self._choose()
        uploads = self._uploads()
        files: Files = {}
        for upload in uploads:
            files.setdefault(upload.field, []).append(File(upload.name, zlib.decompress(upload.data)))
        if not files:
            return self._restart("That upload was already imported, or has expired.")
        return self._review(uploads, files)

    def _uploads(self) -> QuerySet[Upload]:
        try:
            token = uuid.UUID(self.request.GET["upload"])
        except ValueError:
            return Upload.objects.none()
        return Upload.objects.filter(token=token, user=self.request.user.pk)

    def _choose(self) -> HttpResponse:
        if self.request.method != "POST":
            return self._page(form=self.file_form())
        form = self.file_form(self.request.POST, self.request.FILES)
        if not form.is_valid():
            return self._page(form=form)
        sent = [(field, file) for field in form.fields for file in self.request.FILES.getlist(field)]
        try:
            check_size("The upload", sum(file.size or 0 for _, file in sent), MOST_UPLOADED_BYTES)
        except InputError as error:
            return self._page(form=form, problem=f"{error} Or gzip it, or use the command line.")
        token = uuid.uuid4()
        owned = {"token": token, "user": self.request.user}
        uploads = [
            Upload(field=field, name=str(f.name), data=zlib.compress(f.read(), 1), **owned)
            for field, f in sent
        ]
        with transaction.atomic():
            Upload.objects.bulk_create(uploads, batch_size=1)
        return HttpResponseRedirect(self._address(token))

    def _review(self, uploads: QuerySet[Upload], files: Files) -> HttpResponse:
        context: dict[str, Any] = {"names": [file.name for group in files.values() for file in group]}
        try:
            form = context["form"] = self._bound_form(files)
            if form is None or form.is_valid():
                if "confirm" in self.request.POST:
                    return self._confirm(uploads, files, form)
                preview = context["preview"] = self.preview(files, form)
                context["rows"] = [[_shown(cell) for cell in row] for row in preview.rows[:PREVIEW_ROWS]]
        except InputError as error:
            context["problem"] = str(error)
        return self._page(**context)

    def _bound_form(self, files: Files) -> forms.Form | None:
        if self.request.method == "POST":
            return self.mapping_form(files, self.request.POST)
        data = QueryDict(mutable=True)
        for field in self.mapping_form(files, None) or ():
            if (value := field.value()) is not None and value is not False:
                values = value if isinstance(value, list | tuple) else [value]
                data.setlist(field.html_name, [str(each) for each in values])
        return self.mapping_form(files, data)

    def _confirm(self, uploads: QuerySet[Upload], files: Files, form: forms.Form | None) -> HttpResponse:
        if not uploads.filter(claimed=False).update(claimed=True):
            return self._restart("That upload is already being imported.")
        try:
            response = self.apply(files, form)
        except BaseException:
            uploads.update(claimed=False)
            raise
        uploads.delete()
        return response

    def _restart(self, reason: str) -> HttpResponse:
        messages.warning(self.request, reason)
        return HttpResponseRedirect(self._address())

    def _address(self, token: uuid.UUID | None = None) -> str:
        query = self.request.GET.copy()
        query.setlist("upload", [str(token)] if token else [])
        return f"{self.request.path}?{query.urlencode()}".removesuffix("?")

    def _page(self, **context: Any) -> HttpResponse:
        context |= {
            "title": self.title,
            "flow": self,
            "opts": self.model_admin.opts,
            "start": self._address(),
        }
        site = self.model_admin.admin_site.each_context(self.request)
        return TemplateResponse(self.request, self.template, {**site, **context})


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:g}"
    return "" if cell is None else Truncator(str(cell)).chars(140)
