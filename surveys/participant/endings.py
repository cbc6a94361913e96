"""The last page, however a visit ends."""

from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from analysis.caching import PAGES
from analysis.spec.design import Design
from surveys.models import Ending, Participant, Study
from surveys.models.versions import design_with_digest
from surveys.participant.arrivals import Arrival
from surveys.participant.pages import render
from surveys.participant.progress import page_order, stored_answers
from surveys.records import store
from surveys.recruiters import PROFILES, fill_url

MESSAGES = {
    "complete": (_("Thank you"), _("You have finished, and your answers are saved.")),
    "no_consent": (_("You have chosen not to take part"), _("Nothing about you has been stored.")),
    "screened_out": (
        _("Thank you for your interest"),
        _("Your answers show that you are not among the people this study is for, so it ends here."),
    ),
    "failed_checks": (
        _("The study ends here"),
        _("Some answers did not match the instructions, so we cannot continue. Thank you for your time."),
    ),
    "withdrawn": (_("You have withdrawn"), _("Your answers have been erased.")),
    "full": (
        _("This study is full"),
        _("It has all the participants it needs for now. Thank you for coming."),
    ),
    "closed": (_("This study is closed"), _("It is no longer taking participants. Thank you for coming.")),
    "paused": (_("This study is paused"), _("It is not taking new participants just now. Please try later.")),
    "no_id": (
        _("This link is incomplete"),
        _("It does not include your participant ID. Please open the study from the site that invited you."),
    ),
    "placeholder": (
        _("This link is incomplete"),
        _(
            "It has a placeholder where your participant ID should be. "
            "Please open the study from the site that invited you."
        ),
    ),
}


def ending_html(design: Design, kind: str, **context: object) -> str:
    heading, message = MESSAGES[kind]
    return render("ending", design, {"kind": kind, "heading": heading, "message": message, **context})


@PAGES.keep
def _published_ending(digest: str, kind: str, consented: bool, bonus: str = "", **context: object) -> str:
    """Renders an ending. Before consent it has no debrief, since they might yet take part."""
    design = design_with_digest(digest)
    placeholders = {"contact": design.contact, "bonus": bonus}
    debrief = design.debrief if consented else ""
    return ending_html(design, kind, debrief=debrief, placeholders=placeholders, **context)


def turned_away(arrival: Arrival, digest: str, kind: str) -> str:
    """Returns the last page of someone who has not been enrolled."""
    ending = arrival.study.endings.filter(kind=kind).first()
    way_back = _way_back(arrival.study, ending, {**arrival.parameters, "id": arrival.recruiter_id})
    text = ending.text if ending else ""
    return _published_ending(digest, kind, consented=False, text=text, **way_back)


def ended(who: store.Whereabouts, *, own_link: bool) -> str:
    """Returns the last page of a participant, however their visit ended."""
    participant, study, endings = store.farewell(who)
    design, kind = design_with_digest(who.digest), who.status
    ending = way_back = endings.get(kind)
    withdrawn = kind == Participant.Status.WITHDRAWN
    if withdrawn and who.position == len(page_order(design, who.group, who.page_order)):
        way_back = endings.get("complete")  # Withdrawing after finishing must not cost them their pay.
    text = ending.text if ending else ""
    earned = 0.0
    if kind == "complete" and ("{bonus}" in design.debrief or "{bonus}" in text):
        earned = design.bonus(design.group(who.group), stored_answers(who.id))
    return _published_ending(
        who.digest,
        kind,
        consented=True,
        bonus=f"{earned:.2f}",
        text=text,
        can_withdraw=own_link and not withdrawn,
        hand_over=f"/p/{participant.token}/next/" if own_link and study.kiosk else "",
        **_way_back(study, way_back, {**participant.recruiter_parameters, "id": participant.recruiter_id}),
    )


def _way_back(study: Study, ending: Ending | None, values: Mapping[str, str]) -> dict[str, str]:
    """Returns the ending's completion code and its link to the recruiter, filled in with `values`."""
    if ending is None:
        return {}
    url = ending.url
    if not url and ending.code and not study.kiosk:
        url = PROFILES[study.recruiter].code_url
    return {"code": ending.code, "return_url": fill_url(url, {**values, "code": ending.code})}
