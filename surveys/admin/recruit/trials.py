"""One participant's work on one page, as its task shows it."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from analysis.errors import InputError
from surveys.admin.frame import study_page
from surveys.admin.recruit.participants import find_participant
from surveys.exporting.measures import with_newest_gold
from surveys.models import Study
from surveys.monitor.transcript import SubmittedPage
from surveys.participant.progress import stored_answers
from surveys.records.eventstore import stored_events
from surveys.tasks import task_kinds, work_on
from workspace.frame import AdminRequest, render


@study_page("participants/trial/<int:position>/<path:code>/", "trial", under="participants")
def trial(request: AdminRequest, study: Study, position: int, code: str) -> HttpResponse:
    person = find_participant(study, code)
    response = get_object_or_404(person.responses, position=position)
    newest = study.versions.latest("number").design
    page = with_newest_gold(person.version.design.pages[response.page], newest)
    submitted = SubmittedPage(page, response, [])
    if not page.task or not submitted.can_be_inspected:
        raise InputError("This page keeps nothing but its answers.")
    kind, start = task_kinds()[page.task.kind], f"{page.item}_"
    answers = {
        name.removeprefix(start): v for name, v in stored_answers(person.pk).items() if name.startswith(start)
    }
    events = stored_events(person.pk, position=position).get(position, [])
    work = work_on(page.task, answers, submitted.seconds, events)
    measured = [(measure, measure.function(work)) for measure in kind.measures(work.data)]
    return render(
        request,
        "admin/study/recruit/participants/trial.html",
        title=f"Page {position + 1}: {page.item}",
        person=person,
        page=page,
        task=kind.inspect(work),
        task_template=kind.inspect_template,
        measured=[(measure, value, isinstance(value, float)) for measure, value in measured],
    )
