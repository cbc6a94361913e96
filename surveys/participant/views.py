"""A participant's secret URL, which always shows where they are."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from surveys.models import Participant
from surveys.models.versions import design_with_digest
from surveys.participant import withdrawal
from surveys.participant.credentials import TOKEN, holder
from surveys.participant.endings import ended
from surveys.participant.pages import render
from surveys.participant.progress import Visit
from surveys.participant.replies import BareReply, go_to, participant_view, reply, reply_without_study
from surveys.records import store
from surveys.records.participants import retire_token


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return reply_without_study(request, "not_found", 404)


@csrf_exempt
def current_page(request: HttpRequest, secret: str) -> HttpResponse:
    """`step` as an ordinary view. The server's lane for participants calls `step` itself."""
    answer = step(request, secret=secret)
    return answer.as_response() if isinstance(answer, BareReply) else answer


@participant_view
def step(request: HttpRequest, secret: str) -> BareReply | HttpResponse:
    who = holder(secret)
    if who is None:
        return not_found(request)
    own_link = bool(TOKEN.fullmatch(secret))
    if request.method != "POST":
        if who.status != "incomplete":
            return BareReply(200, ended(who, own_link=own_link))
        return BareReply(200, Visit(who, own_link).html())
    # A POST for any other page is a double click, Back or a second tab, and changes nothing.
    if who.status == "incomplete" and request.POST.get("page") == str(who.position):
        visit = Visit(who, own_link)
        if not visit.submit(request.POST):
            return BareReply(200, visit.html(request.POST))
    return BareReply(303, location=request.path)


@participant_view
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    if (who := store.find(token)) is None:
        return not_found(request)
    if who.status == Participant.Status.WITHDRAWN:
        return go_to(f"/p/{token}/")
    if request.method != "POST":
        return reply(render("withdraw", design_with_digest(who.digest), {}))
    # Made first, with no redirect: their recruiter ID is about to be erased, and the way back may need it.
    ending = ended(who._replace(status=Participant.Status.WITHDRAWN.value), own_link=True)
    withdrawal.withdraw(Participant.objects.get(pk=who.id))
    return _wiping_drafts(reply(ending))


@participant_view
def hand_over(request: HttpRequest, token: str) -> HttpResponse:
    """In kiosk mode, retires the link, so that the next person cannot go Back to the debrief or withdraw."""
    done = Participant.objects.filter(token=token, study__kiosk=True).exclude(status="incomplete")
    participant = done.first()
    if request.method != "POST" or participant is None:
        return go_to(f"/p/{token}/")
    retire_token(participant)
    return _wiping_drafts(go_to(participant.study.get_absolute_url()))


def _wiping_drafts(response: HttpResponse) -> HttpResponse:
    """Tells the browser to forget the unsent work that a task's script keeps there."""
    response["Clear-Site-Data"] = '"storage"'
    return response
