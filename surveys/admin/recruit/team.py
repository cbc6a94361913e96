"""A study's Team tab."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse

from surveys.admin.frame import study_page, to_page
from surveys.models import Study
from surveys.recruiting.team import ROLES, members, set_role
from workspace.access import Role
from workspace.frame import AdminRequest, render


class MemberForm(forms.Form):
    # Typed and not picked, so that no researcher learns who else has an account.
    person = forms.CharField(label="User name", max_length=150)
    role = forms.ChoiceField(choices=ROLES)

    def clean_person(self) -> User:
        name = self.cleaned_data["person"]
        accounts = User.objects.filter(username__iexact=name, is_active=True, is_staff=True)
        found = [account for account in accounts if len(accounts) == 1 or account.username == name]
        if not found:
            raise forms.ValidationError(f"No researcher has the user name “{name}”.")
        return found[0]


@study_page("team/", "team", tab="Team", order=90, post=Role.OWNER)
def team(request: AdminRequest, study: Study) -> HttpResponse:
    people = members(study)
    form = MemberForm(request.POST if "person" in request.POST else None)
    leaving = next((person for person, _ in people if person.username == request.POST.get("remove")), None)
    if leaving:
        outcome = set_role(study, leaving, "", request.user)
    elif form.is_valid():
        outcome = set_role(study, form.cleaned_data["person"], form.cleaned_data["role"], request.user)
    else:
        listed = [(person, ROLES[role]) for person, role in people]
        return render(request, "admin/study/recruit/team.html", members=listed, form=form)
    messages.success(request, f"{outcome}.")
    return to_page(study, "team")
