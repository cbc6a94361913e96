"""A participant's secret URL, which always shows where they are."""

from django.http import HttpRequest, HttpResponse

from surveys.models import Participant
from surveys.models.versions import design_with_digest
from surveys.running import store, withdrawal
from surveys.running.credentials import read_credential
from surveys.running.endings import ended
from surveys.running.pages import render
from surveys.running.progress import Visit
from surveys.running.replies import go_to, participant_view, reply, reply_without_study


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return reply_without_study(request, "not_found", 404)


@participant_view
def current_page(request: HttpRequest, secret: str) -> HttpResponse:
    token_or_id = read_credential(secret)
    if token_or_id is None or (who := store.find(token_or_id)) is None:
        return not_found(request)
    own_link, under_way = isinstance(token_or_id, str), who.status == "incomplete"
    if request.method != "POST":
        if under_way:
            return reply(Visit(who, own_link).html())
        return reply(ended(who, own_link=own_link))
    # A POST for any other page is a double click, Back or a second tab, and changes nothing.
    if under_way and request.POST.get("page") == str(who.position):
        visit = Visit(who, own_link)
        if not visit.submit(request.POST):
            return reply(visit.html(request.POST))
    return go_to(request.path)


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
    return reply(ending)


@participant_view
def hand_over(request: HttpRequest, token: str) -> HttpResponse:
    """In kiosk mode, retires the link, so that the next person cannot go Back to the debrief or withdraw."""
    done = Participant.objects.filter(token=token, study__kiosk=True).exclude(status="incomplete")
    if request.method != "POST" or (participant := done.first()) is None:
        return go_to(f"/p/{token}/")
    done.update(token=None)
    return go_to(participant.study.get_absolute_url())
