"""Researchers' accounts. Access is given study by study, so Django's permissions stay out of sight."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from workspace.frame import render

admin.site.unregister([Group, User])


def _recruiter_ids() -> Permission:
    return Permission.objects.get(codename="view_recruiter_ids")


class PersonForm(UserChangeForm):
    recruiter_ids = forms.BooleanField(
        label="May see recruiter IDs",
        required=False,
        help_text="In the studies that they own or were added to. Paying people needs it.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["recruiter_ids"] = self.instance.user_permissions.contains(_recruiter_ids())


@admin.register(User)
class PersonAdmin(auth_admin.UserAdmin):
    form = PersonForm
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email")}),
        ("Access", {"fields": ("is_active", "recruiter_ids", "is_superuser")}),
    )
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2")}),)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        people = User.objects.order_by("-is_active", "username")
        return render(request, "admin/people.html", title="People", people=people)

    def save_model(self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool) -> None:
        obj.is_staff = True
        obj.save()
        if form.cleaned_data.get("recruiter_ids"):
            obj.user_permissions.add(_recruiter_ids())
        else:
            obj.user_permissions.remove(_recruiter_ids())
