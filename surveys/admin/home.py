from django.contrib import admin
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from surveys.admin.starting import example_summaries
from surveys.models import Participant, Study


def home(request: HttpRequest) -> HttpResponse:
    visible = Study.objects.visible_to(request.user)
    counted = (
        Participant.objects.filter(
            study__in=visible,
            origin__in=Participant.REAL_ORIGINS,
            version__cohort=F("study__current_version__cohort"),
        )
        .values("study")
        .annotate(started=Count("pk"), finished=Count("pk", filter=Q(status=Participant.Status.COMPLETE)))
    )
    counts = {row["study"]: row for row in counted}
    studies = (
        visible.select_related("owner").only("title", "slug", "state", "owner__username").order_by("-pk")
    )
    context = {
        "title": "Studies",
        "studies": [(study, counts.get(study.pk)) for study in studies],
        "examples": example_summaries(),
    }
    return TemplateResponse(request, "admin/home.html", {**admin.site.each_context(request), **context})
