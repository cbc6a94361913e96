"""Listing, creating, describing, sharing and deleting collections."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect

from stimuli.admin.frame import collection_page, page_url, to_page
from stimuli.models import Collection
from stimuli.selection.editing import delete_unused
from workspace.access import Role
from workspace.frame import AdminRequest, render


class CollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ("name", "provenance", "licence")


class MemberForm(forms.Form):
    username = forms.CharField(help_text="As they log in.")
    role = forms.ChoiceField(
        choices={
            "editors": "Editor: may change it",
            "analysts": "Analyst: may read and download it",
            "nobody": "No access",
        }
    )

    def clean_username(self) -> User:
        if person := User.objects.filter(username=self.cleaned_data["username"]).first():
            return person
        raise forms.ValidationError("Nobody has this username.")

    def save(self, collection: Collection) -> None:
        person, role = self.cleaned_data["username"], self.cleaned_data["role"]
        with transaction.atomic():
            for name in ("editors", "analysts"):
                members = getattr(collection, name)
                if name == role and person != collection.owner:
                    members.add(person)
                else:
                    members.remove(person)


def list_collections(request: AdminRequest) -> HttpResponse:
    visible = Collection.objects.visible_to(request.user).select_related("owner")
    collections = visible.annotate(size=Count("passages")).order_by("name")
    return render(
        request, "admin/stimuli/collections/collections.html", title="Stimuli", collections=collections
    )


def add_collection(request: AdminRequest) -> HttpResponse:
    form = CollectionForm(request.POST or None, instance=Collection(owner_id=request.user.pk))
    if form.is_valid():
        return to_page(form.save(), "collection_change")
    return render(request, "admin/stimuli/form.html", title="New collection", form=form)


@collection_page("settings/", "settings", tab="Settings", order=70)
def settings(request: AdminRequest, collection: Collection) -> HttpResponse:
    # A copy, so that a refused name does not show in the heading.
    form = CollectionForm(request.POST or None, instance=Collection.objects.get(pk=collection.pk))
    if form.is_valid():
        form.instance.save(update_fields=form.fields)
        messages.success(request, "Saved.")
        return to_page(collection, "settings")
    return _settings_page(request, collection, form, MemberForm())


@collection_page("share/", "share", under="settings", get=Role.OWNER, post=Role.OWNER)
def share(request: AdminRequest, collection: Collection) -> HttpResponse:
    member_form = MemberForm(request.POST or None)
    if member_form.is_valid():
        member_form.save(collection)
        return to_page(collection, "settings")
    return _settings_page(request, collection, CollectionForm(instance=collection), member_form)


def _settings_page(
    request: AdminRequest, collection: Collection, form: CollectionForm, member_form: MemberForm
) -> HttpResponse:
    members = [(collection.owner, "Owner")] if collection.owner else []
    members += [(person, "Editor") for person in collection.editors.all()]
    members += [(person, "Analyst") for person in collection.analysts.all()]
    return render(
        request,
        "admin/stimuli/collections/settings.html",
        members=members,
        form=form,
        member_form=member_form,
    )


@collection_page(
    "delete/", "collection_delete", under="settings", get=Role.OWNER, post=Role.OWNER, retry=True
)
def delete(request: AdminRequest, collection: Collection) -> HttpResponse:
    if request.method == "POST":
        delete_unused(collection, request.user)
        messages.success(request, f"Deleted “{collection}”.")
        return redirect("admin:stimuli_collection_changelist")
    return render(
        request,
        "admin/stimuli/delete.html",
        title=f"Delete “{collection}”?",
        loss="Its passages, translations, scores and labels go with it.",
        back=page_url(collection, "settings"),
    )
