"""The study link: consent, and the ways of not getting past it."""

from django.http import HttpRequest, HttpResponse

from surveys.models import Participant, Study, Version
from surveys.running.arrivals import Arrival
from surveys.running.credentials import TOKEN, credential, new_nonce, read_nonce
from surveys.running.endings import turned_away
from surveys.running.enrolment import already_enrolled, enrol
from surveys.running.pages import render
from surveys.running.places import places_to_refill
from surveys.running.replies import go_to, participant_view, reply
from surveys.running.views import not_found

# A convenience only: it lets someone who closed the tab find their way back from the study link.
RESUME_COOKIE = "resume"
RESUME_SECONDS = 7 * 24 * 3600


def _published(slug: str) -> tuple[Study, Version] | None:
    studies = Study.objects.select_related("current_version").exclude(state=Study.State.DRAFT)
    study = (
        studies.defer("current_version__design_json", "current_version__document_json")
        .filter(slug=slug)
        .first()
    )
    return (study, study.current_version) if study and study.current_version else None


@participant_view
def study_link(request: HttpRequest, slug: str) -> HttpResponse:
    if (found := _published(slug)) is None:
        return not_found(request)
    study, version = found
    arrival = Arrival.by_link(study, request.GET)
    if arrival.fault:
        return reply(turned_away(arrival, version.design, arrival.fault))
    if request.method == "POST" and (nonce := read_nonce(study, request.POST.get("nonce", ""))):
        return _agree(request, arrival, version, *nonce)
    if returning := arrival.returning():
        return go_to(f"/p/{credential(returning, request.COOKIES.get(RESUME_COOKIE))}/")
    return _invite(request, arrival, version)


def _invite(request: HttpRequest, arrival: Arrival, version: Version) -> HttpResponse:
    study = arrival.study
    token = request.COOKIES.get(RESUME_COOKIE, "")
    remembered = None
    if TOKEN.fullmatch(token) and not study.kiosk and not arrival.recruiter_id:
        remembered = study.participants.filter(token=token).first()
    refusal = (
        study.state if study.state != Study.State.OPEN else "full" if places_to_refill(study) is None else ""
    )
    if refusal:
        return go_to(f"/p/{token}/") if remembered else reply(turned_away(arrival, version.design, refusal))
    context = {"nonce": new_nonce(study), "query": request.GET.urlencode(), "remembered": remembered}
    response = reply(render("consent", version.design, context))
    # Back must bring up the same nonce, which it would not if the browser were told to store nothing.
    response["Cache-Control"] = "private, no-cache"
    return response


def _agree(
    request: HttpRequest, arrival: Arrival, version: Version, shown_id: int, token: str
) -> HttpResponse:
    study = arrival.study
    consent_changed = (
        shown_id != version.pk and study.versions.get(pk=shown_id).design.consent != version.design.consent
    )
    participant: Participant | None
    if study.state != Study.State.OPEN or consent_changed:
        if (participant := already_enrolled(arrival, token)) is None:
            return _invite(request, arrival, version)
    elif (participant := enrol(arrival, version, token)) is None:
        return reply(turned_away(arrival, version.design, "full"))
    response = go_to(f"/p/{credential(participant, token)}/")
    if participant.token == token and not study.kiosk:
        response.set_cookie(
            RESUME_COOKIE,
            token,
            RESUME_SECONDS,
            path=request.path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    return response


@participant_view
def decline(request: HttpRequest, slug: str) -> HttpResponse:
    if (found := _published(slug)) is None:
        return not_found(request)
    study, version = found
    return reply(turned_away(Arrival.by_link(study, request.GET), version.design, "no_consent"))
