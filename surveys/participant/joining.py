"""The study link: consent, and the ways of not getting past it."""

from django.http import HttpRequest, HttpResponse
from django.utils.html import escape

from analysis.caching import PAGES
from surveys.models import Study, Version
from surveys.models.versions import design_with_digest
from surveys.participant.arrivals import Arrival
from surveys.participant.credentials import TOKEN, credential, new_nonce, read_nonce
from surveys.participant.endings import turned_away
from surveys.participant.enrolment import already_enrolled, enrol
from surveys.participant.pages import MARK, render
from surveys.participant.places import is_full
from surveys.participant.replies import go_to, participant_view, reply
from surveys.participant.views import not_found
from surveys.records import store

# A convenience only: it lets someone who closed the tab find their way back from the study link.
RESUME_COOKIE = "resume"
RESUME_SECONDS = 7 * 24 * 3600
NONCE, QUERY = f"{MARK}nonce{MARK}", f"{MARK}query{MARK}"


@participant_view
def study_link(request: HttpRequest, slug: str) -> HttpResponse:
    if (found := store.published(slug)) is None:
        return not_found(request)
    study, version = found
    arrival = Arrival.by_link(study, request.GET)
    if arrival.fault:
        return reply(turned_away(arrival, version.digest, arrival.fault))
    if request.method == "POST" and (nonce := read_nonce(study, request.POST.get("nonce", ""))):
        return _agree(request, arrival, version, *nonce)
    if returning := arrival.returning():
        return go_to(f"/p/{credential(returning, request.COOKIES.get(RESUME_COOKIE))}/")
    return _invite(request, arrival, version)


def _invite(request: HttpRequest, arrival: Arrival, version: Version) -> HttpResponse:
    """Shows the consent form, or says why the study takes nobody."""
    study = arrival.study
    token = request.COOKIES.get(RESUME_COOKIE, "")
    remembered = None
    if TOKEN.fullmatch(token) and not study.kiosk and not arrival.recruiter_id:
        remembered = study.participants.filter(token=token).first()
    if refusal := _refusal(study, version):
        if remembered:
            return go_to(f"/p/{token}/")
        return reply(turned_away(arrival, version.digest, refusal))
    query = request.GET.urlencode()
    html = _consent_page(version.digest, bool(query), token if remembered else "")
    response = reply(html.replace(NONCE, new_nonce(study)).replace(QUERY, escape(query)))
    # Back must bring up the same nonce, which it would not if the browser were told to store nothing.
    response["Cache-Control"] = "private, no-cache"
    return response


def _refusal(study: Study, version: Version) -> str:
    """Returns the kind of ending that newcomers get, or an empty string if they may join."""
    if study.state != Study.State.OPEN:
        return study.state
    return "full" if is_full(study, version) else ""


@PAGES.keep
def _consent_page(digest: str, has_query: bool, remembered_token: str) -> str:
    remembered = {"token": remembered_token} if remembered_token else None
    context = {"nonce": NONCE, "query": QUERY if has_query else "", "remembered": remembered}
    return render("consent", design_with_digest(digest), context)


def _agree(
    request: HttpRequest, arrival: Arrival, version: Version, shown_id: int, token: str
) -> HttpResponse:
    """Enrols someone who has agreed to the consent of the version with the ID `shown_id`."""
    study = arrival.study
    shown = version if shown_id == version.pk else study.versions.filter(pk=shown_id).first()
    consent = design_with_digest(version.digest).consent
    consent_changed = shown is None or design_with_digest(shown.digest).consent != consent
    if study.state != Study.State.OPEN or consent_changed:
        secret = already_enrolled(arrival, token)
        if secret is None:
            return _invite(request, arrival, version)
    else:
        secret = enrol(arrival, version, token)
        if secret is None and _is_replaced(study, version):
            return study_link(request, slug=study.slug)
        if secret is None:
            return reply(turned_away(arrival, version.digest, "full"))
    response = go_to(f"/p/{secret}/")
    if secret == token and not study.kiosk:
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


def _is_replaced(study: Study, version: Version) -> bool:
    """Whether another version was published while this request was under way."""
    return not Study.objects.filter(pk=study.pk, current_version=version).exists()


@participant_view
def decline(request: HttpRequest, slug: str) -> HttpResponse:
    if (found := store.published(slug)) is None:
        return not_found(request)
    study, version = found
    return reply(turned_away(Arrival.by_link(study, request.GET), version.digest, "no_consent"))
