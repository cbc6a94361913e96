"""Previewing the draft, reviewing it, and publishing it."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.views.decorators.csrf import csrf_exempt

from analysis.spec.design import Design
from surveys.admin.design.pages import at_block
from surveys.admin.frame import page_url, study_page, to_page
from surveys.admin.parts import change_url
from surveys.draft.drafts import whole_draft
from surveys.models import Block, Participant, Study, Version
from surveys.participant.preview import preview
from surveys.review.checks import Review, review
from surveys.review.publishing import publish
from surveys.versions.changes import changes_since
from surveys.versions.findings import Finding
from surveys.versions.freezing import freeze
from workspace.access import Role
from workspace.frame import AdminRequest, render

MOST_LISTED = 100


@study_page("preview/", "preview", under="overview", post=Role.ANALYST)
@csrf_exempt  # Participants' pages carry no token, and a preview stores nothing.
def preview_draft(request: AdminRequest, study: Study) -> HttpResponse:
    design, _ = freeze(whole_draft(study))
    if "block" in request.GET:
        if place := _first_showing(design, request.GET):
            return HttpResponseRedirect("?" + urlencode(place))
        messages.warning(request, "No group sees that yet, so there is nothing to preview.")
        return to_page(study, "overview")
    return preview(request, design, page_url(study, "overview"))


def _first_showing(design: Design, wanted: QueryDict) -> dict[str, str | int] | None:
    """Return the preview's query for the first page that shows the wanted block, stage and item."""
    parts = [part for part in ("block", "stage", "item") if part in wanted]
    for group in design.groups:
        for number, index in enumerate(group.page_order, 1):
            if all(getattr(design.pages[index], part) == wanted[part] for part in parts):
                return {"group": group.key, "page": number}
    return None


def _fix_url(request: AdminRequest, reviewed: Review, finding: Finding) -> str:
    row = finding.fix_in
    match row:
        case Study():
            return page_url(row, "settings" if reviewed.design.pages else "overview")
        case Block():
            return at_block(request, row)
        case Version():
            return "#publishing"
    return change_url(row)


@study_page("publish/", "publish", tab="Publish", order=40)
def review_and_publish(request: AdminRequest, study: Study) -> HttpResponse:
    is_new = study.state == Study.State.DRAFT
    before = study.current_version
    if request.method == "POST":
        # A paused or closed study stays so.
        version = publish(
            study, user=request.user, afresh=request.POST.get("counts") == "afresh", and_open=is_new
        )
        if is_new:
            messages.success(request, "The study is open.")
        elif version != before:
            messages.success(request, f"Published {version}.")
        else:
            messages.success(request, "Nothing had changed.")
        return to_page(study, "publish")
    reviewed = review(study)
    findings = [*reviewed.errors, *reviewed.warnings]
    real = study.participants.filter(origin__in=Participant.REAL_ORIGINS)
    people = real.filter(version__cohort=before.cohort).count() if before else 0
    changes = changes_since(before, reviewed.draft) if before and (people or not is_new) else []
    return render(
        request,
        "admin/study/design/publish.html",
        is_new=is_new,
        errors=len(reviewed.errors),
        findings=[(finding, _fix_url(request, reviewed, finding)) for finding in findings[:MOST_LISTED]],
        more_findings=len(findings[MOST_LISTED:]),
        changes=changes[:MOST_LISTED],
        more_changes=len(changes[MOST_LISTED:]),
        people=people,
        link=request.build_absolute_uri(study.get_absolute_url()),
        versions=study.versions.select_related("published_by").order_by("-number"),
    )
