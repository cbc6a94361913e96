"""Researchers' accounts. Access is given study by study, so Django's permissions stay out of sight."""

from contextlib import nullcontext
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from workspace.forms import EditForm
from workspace.frame import render
from workspace.jobs.forgetting import forget_lost_access
from workspace.saving.locking import one_save_at_a_time

LAST_SUPERUSER = (
    "{} is the only active superuser, and nobody else could open People. Make someone else a superuser first."
)

admin.site.unregister([Group, User])


def _recruiter_ids() -> Permission:
    return Permission.objects.get(codename="view_recruiter_ids")


def _is_last_superuser(person: User) -> bool:
    """Tell whether only this person can open People. It holds until the caller's transaction ends."""
    with one_save_at_a_time():
        superusers = User.objects.filter(is_superuser=True, is_active=True, is_staff=True)
        return list(superusers.values_list("pk", flat=True)[:2]) == [person.pk]


class PasswordForm(AdminPasswordChangeForm):
    def clean_usable_password(self) -> str:
        choice = self.cleaned_data["usable_password"]
        if choice == "false" and _is_last_superuser(self.user):
            raise forms.ValidationError(LAST_SUPERUSER.format(self.user))
        return choice


class PersonForm(EditForm, UserChangeForm):
    recruiter_ids = forms.BooleanField(
        label="May see recruiter IDs",
        required=False,
        help_text="In the studies that they own or were added to. Paying people needs it.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["recruiter_ids"] = self.instance.user_permissions.contains(_recruiter_ids())

    def clean(self) -> None:
        super().clean()
        for name in ("is_active", "is_superuser"):
            if not self.cleaned_data.get(name) and _is_last_superuser(self.instance):
                self.add_error(name, LAST_SUPERUSER.format(self.instance))


@admin.register(User)
class PersonAdmin(auth_admin.UserAdmin):
    form = PersonForm
    change_password_form = PasswordForm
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

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        with one_save_at_a_time() if request.method == "POST" else nullcontext():
            person = self.get_object(request, object_id)
            if person and self.has_delete_permission(request, person) and _is_last_superuser(person):
                messages.error(request, LAST_SUPERUSER.format(person))
                return redirect("admin:auth_user_change", person.pk)
            return super().delete_view(request, object_id, extra_context)

    def save_model(self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool) -> None:
        obj.is_staff = True
        obj.save()
        if form.cleaned_data.get("recruiter_ids"):
            obj.user_permissions.add(_recruiter_ids())
        else:
            obj.user_permissions.remove(_recruiter_ids())
        forget_lost_access(obj)
