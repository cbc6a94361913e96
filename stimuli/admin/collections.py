"""Listing, creating and describing collections, and showing who has access."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse, QueryDict

from stimuli.admin.frame import collection_page, to_page
from stimuli.models import Collection
from workspace.forms import EditForm
from workspace.frame import AdminRequest, render


class CollectionForm(EditForm, forms.ModelForm):
    class Meta:
        model = Collection
        fields = ("name", "provenance", "licence")

    def __init__(
        self, data: QueryDict | None = None, *, instance: Collection, user: User | None = None
    ) -> None:
        super().__init__(data, instance=instance)
        self.user = user

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.user and name != self.instance.name:
            if Collection.objects.names_known_to(self.user).filter(name=name).exists():
                raise forms.ValidationError("You already have a collection with this name.")
            self.instance.named_by = self.user.pk
        return name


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
    visible = Collection.objects.visible_to(request.user).select_related("owner", "root__owner")
    collections = visible.annotate(size=Count("passages")).order_by("name")
    return render(
        request, "admin/stimuli/collections/collections.html", title="Stimuli", collections=collections
    )


def add_collection(request: AdminRequest) -> HttpResponse:
    form = CollectionForm(
        request.POST or None, instance=Collection(owner_id=request.user.pk), user=request.user
    )
    if form.is_valid():
        return to_page(form.save(), "collection_change")
    return render(request, "admin/stimuli/form.html", title="New collection", form=form)


@collection_page("settings/", "settings", tab="Settings", order=70)
def settings(request: AdminRequest, collection: Collection) -> HttpResponse:
    # A copy, so that a refused name does not show in the heading.
    form = CollectionForm(
        request.POST or None, instance=Collection.objects.get(pk=collection.pk), user=request.user
    )
    if form.is_valid():
        form.instance.save(update_fields=[*form.fields, "named_by"])
        messages.success(request, "Saved.")
        return to_page(collection, "settings")
    return settings_page(request, collection, form, MemberForm())


def settings_page(
    request: AdminRequest, collection: Collection, form: CollectionForm, member_form: MemberForm
) -> HttpResponse:
    team = collection.team
    members = [(team.owner, "Owner")] if team.owner else []
    members += [(person, "Editor") for person in team.editors.all()]
    members += [(person, "Analyst") for person in team.analysts.all()]
    return render(
        request,
        "admin/stimuli/collections/settings.html",
        members=members,
        form=form,
        member_form=member_form,
    )
