"""The last page, however a visit ends."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from analysis.design import Design
from surveys.models import Ending, Participant, Study
from surveys.recruiters import PROFILES, fill_url
from surveys.running.arrivals import Arrival
from surveys.running.pages import render
from surveys.running.progress import page_order, stored_answers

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


def ending_html(design: Design, kind: str, **context: Any) -> str:
    heading, message = MESSAGES[kind]
    return render("ending", design, {"kind": kind, "heading": heading, "message": message, **context})


def turned_away(arrival: Arrival, design: Design, kind: str) -> str:
    """An ending before consent: no debrief, since they might yet take part."""
    ending = arrival.study.endings.filter(kind=kind).first()
    values = {**arrival.parameters, "id": arrival.recruiter_id}
    return ending_html(design, kind, text=ending and ending.text, **_way_back(arrival.study, ending, values))


def ended(participant: Participant, *, own_link: bool) -> str:
    study, design, kind = participant.study, participant.version.design, participant.status
    endings = {ending.kind: ending for ending in study.endings.all()}
    ending = way_back = endings.get(kind)
    withdrawn = kind == Participant.Status.WITHDRAWN
    if withdrawn and participant.position == len(
        page_order(design, participant.group, participant.page_order)
    ):
        way_back = endings.get("complete")  # Withdrawing after finishing must not cost them their pay.
    placeholders = {"contact": design.contact}
    if any("{bonus}" in text for text in (design.debrief, ending.text if ending else "")):
        answers = stored_answers(participant.pk)
        earned = design.bonus(design.group(participant.group), answers) if kind == "complete" else 0
        placeholders["bonus"] = f"{earned:.2f}"
    return ending_html(
        design,
        kind,
        text=ending and ending.text,
        debrief=design.debrief,
        placeholders=placeholders,
        can_withdraw=own_link and not withdrawn,
        hand_over=f"/p/{participant.token}/next/" if own_link and study.kiosk else "",
        **_way_back(study, way_back, {**participant.recruiter_parameters, "id": participant.recruiter_id}),
    )


def _way_back(study: Study, ending: Ending | None, values: Mapping[str, str]) -> dict[str, str]:
    if ending is None:
        return {}
    url = ending.url or (PROFILES[study.recruiter].code_url if ending.code and not study.kiosk else "")
    return {"code": ending.code, "return_url": fill_url(url, {**values, "code": ending.code})}
