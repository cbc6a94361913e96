"""The base of every admin form for a row that belongs to a study."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect

from surveys.admin.frame import enter, frame_of, page_url
from surveys.models import Study

# Nearest first, as a run has a block as well as its group.
PARENTS = ("study", "group", "item", "stage", "block")


def path_to_study(model: type[Model]) -> str:
    parents = {field.name: field.related_model for field in model._meta.concrete_fields}
    name = next(name for name in PARENTS if parents.get(name))
    return name if name == "study" else f"{name}__{path_to_study(parents[name])}"  # type: ignore[arg-type]


def rows_of(study: Study, model: type[Model]) -> QuerySet[Any]:
    return model._default_manager.filter(**{path_to_study(model): study})


def show_when(field: forms.Field, control: str, values: Sequence[str]) -> None:
    """The page's script hides the field unless the control has one of the values."""
    field.widget.attrs.update({"data-when": control, "data-is": " ".join(values)})


class PartForm(forms.ModelForm):
    """Its instance knows its parent from the start, and `self.study` is set."""

    study: Study
    parent: Mapping[str, Model] = {}
    # The fields that only some kinds have. The others' are hidden, and saved as their defaults.
    fields_by_kind: Mapping[str, Sequence[str]] = {}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, row in self.parent.items():
            setattr(self.instance, name, row)
        for name, field in self.fields.items():
            if kinds := self._kinds_with(name):
                show_when(field, "kind", kinds)

    def _kinds_with(self, name: str) -> list[str]:
        return [kind for kind, names in self.fields_by_kind.items() if name in names]

    def clean(self) -> dict[str, Any]:
        for name in self.fields:
            if (kinds := self._kinds_with(name)) and self.cleaned_data.get("kind") not in kinds:
                self.reset(name)
        return self.cleaned_data

    def reset(self, name: str) -> None:
        field = next((field for field in self.instance._meta.concrete_fields if field.name == name), None)
        self.errors.pop(name, None)
        self.cleaned_data[name] = field.get_default() if field else None
        if field:
            setattr(self.instance, name, field.get_default())

    def clean_key(self) -> str:
        key, model = self.cleaned_data["key"], type(self.instance)
        parent = path_to_study(model).partition("__")[0]
        siblings = model._default_manager.filter(**{parent: getattr(self.instance, parent)})
        if siblings.exclude(pk=self.instance.pk).filter(key__iexact=key).exists():
            raise forms.ValidationError(f"Another {model._meta.verbose_name} already has this name.")
        return key


class StudyPartAdmin(admin.ModelAdmin):
    """Rows are added at `add/?<parent>=<pk>`, such as `?study=3`, and are never listed on their own."""

    tab = "overview"
    form = PartForm
    change_form_template = "admin/study/part_form.html"

    @property
    def parent_name(self) -> str:
        return path_to_study(self.model).partition("__")[0]

    def return_url(self, request: HttpRequest, row: Any) -> str:
        return page_url(frame_of(request).study, self.tab)

    def _enter(self, request: HttpRequest, model: Any, pk: str) -> Any:
        study = "pk" if model is Study else path_to_study(model)
        found = model.objects.filter(pk=pk) if pk.isdecimal() else model.objects.none()
        if (study_id := found.values_list(study, flat=True).first()) is None:
            raise Http404
        enter(request, study_id, self.tab)
        return found.get()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        visible = Study.objects.visible_to(request.user)
        return super().get_queryset(request).filter(**{f"{path_to_study(self.model)}__in": visible})

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return self._enter(request, self.model, object_id)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        model = self.opts.get_field(self.parent_name).related_model
        parent = self._enter(request, model, request.GET.get(self.parent_name, ""))
        if not frame_of(request).can_edit:
            raise PermissionDenied
        request.parent_row = {self.parent_name: parent}  # type: ignore[attr-defined]
        return super().add_view(request, form_url, extra_context)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return hasattr(request, "frame")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return hasattr(request, "frame") and frame_of(request).can_edit

    has_add_permission = has_delete_permission = has_change_permission

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [self.parent_name, "order", *(self.exclude or ())]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **options)
        form.study, form.parent = frame_of(request).study, getattr(request, "parent_row", {})
        return form

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.is_relation:
            return db_field.formfield(queryset=rows_of(frame_of(request).study, db_field.related_model))
        return super().formfield_for_dbfield(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change and hasattr(obj, "order"):
            last = self.model.objects.filter(**form.parent).order_by("order").last()
            obj.order = last.order + 1 if last else 0
        obj.save()

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **options: Any) -> Any:
        row = context["original"]
        name = self.opts.verbose_name
        context["title"] = f"{name} {row}".replace(name[0], name[0].upper(), 1) if row else f"New {name}"
        context["return_url"] = self.return_url(request, row or context["adminform"].form.instance)
        return super().render_change_form(request, context, *args, **options)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Whoever may delete a row may delete its parts, which have no permissions of their own.
        deleted, counts, _, protected = super().get_deleted_objects(objs, request)
        return deleted, counts, set(), protected

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        self.message_user(request, f"Saved {self.opts.verbose_name} “{obj}”.")
        return HttpResponseRedirect(self.return_url(request, obj))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return self.response_change(request, obj)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        request.return_url = self.return_url(request, obj)  # type: ignore[attr-defined]

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        self.message_user(request, f"Deleted {self.opts.verbose_name} “{obj_display}”.")
        return HttpResponseRedirect(request.return_url)  # type: ignore[attr-defined]
