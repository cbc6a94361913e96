"""Under the Recruit tab: payment lists, and the recruiter IDs that they need."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase

from analysis.errors import InputError
from analysis.tables import csv_chunks
from analysis.wording import counted
from surveys.admin.frame import study_page, to_page
from surveys.models import Participant, Study
from surveys.recruiting import identities, paying
from surveys.recruiting.log import log
from workspace.access import Role
from workspace.frame import AdminRequest, render
from workspace.jobs.starting import in_background
from workspace.responses import text_file


def require_id_permission(request: AdminRequest) -> None:
    if not identities.may_see_ids(request.user):
        raise PermissionDenied


@study_page("recruit/pay/", "pay", under="recruit")
def pay(request: AdminRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        return _payment_list(request, study, request.POST.get("list", ""))
    real = study.participants.filter(origin__in=Participant.REAL_ORIGINS)
    sees_ids = identities.may_see_ids(request.user)
    return render(
        request,
        "admin/study/recruit/pay.html",
        title="Pay participants",
        sees_ids=sees_ids,
        may_pay=sees_ids and request.frame.can_edit,
        identified=identities.identified(study).count(),
        awaiting=len(paying.awaiting_approval(study)),
        without_id=real.filter(status=Participant.Status.COMPLETE, recruiter_id="").count(),
        unlisted=real.filter(status=Participant.Status.WITHDRAWN, pay_claim__isnull=True)
        .exclude(recruiter_digest=None)
        .count(),
        has_bonus=paying.has_bonus(study),
        earlier_lists=paying.earlier_bonus_lists(study),
    )


def _payment_list(request: AdminRequest, study: Study, kind: str) -> HttpResponseBase:
    require_id_permission(request)
    if kind != "bonuses":
        return text_file(
            paying.approval_list(study, request.user), f"{study.slug}-approvals.txt", "text/plain"
        )
    chosen = forms.ModelChoiceField(paying.earlier_bonus_lists(study), required=False)
    try:
        since = chosen.clean(request.POST.get("since"))
    except forms.ValidationError:
        raise InputError("This study has no such earlier list.") from None

    def work() -> HttpResponse:
        text = paying.bonus_list(study, request.user, since)
        return text_file(text, f"{study.slug}-bonuses.txt", "text/plain")

    return in_background(request, "Listing bonuses", work, repeatable=True, permission=identities.PERMISSION)


@study_page("recruit/ids/", "recruiter_ids", under="recruit")
def download_ids(request: AdminRequest, study: Study) -> HttpResponse:
    require_id_permission(request)
    log(study, request.user, "Downloaded the recruiter IDs")
    return text_file(csv_chunks(*identities.id_table(study)), f"{study.slug}-recruiter-ids.csv", "text/csv")


@study_page("recruit/purge/", "purge_ids", under="recruit", get=Role.EDITOR)
def purge_ids(request: AdminRequest, study: Study) -> HttpResponse:
    require_id_permission(request)
    if "confirm" in request.POST:
        count = identities.purge_ids(study, request.user)
        messages.success(request, f"Purged the recruiter IDs of {counted(count, 'participant')}.")
        return to_page(study, "pay")
    awaiting = len(paying.awaiting_approval(study))
    return render(
        request, "admin/study/recruit/purge.html", title="Purge the recruiter IDs?", awaiting=awaiting
    )
