"""Where a participant is in their pages, and where a submission takes them."""

import functools
import re

from django.http import QueryDict

from analysis.spec.design import Answers, Design, Value
from surveys.models import Participant, Response
from surveys.models.versions import design_with_digest
from surveys.participant.pages import page_form, page_numbers
from surveys.participant.variations import variation
from surveys.records import eventstore, store

Status = Participant.Status
# What the page's script reports: pastes, focus losses, and whether a text was altered.
OBSERVED = re.compile(r"([0-9]{1,4}),([0-9]{1,4}),([01])")


def stored_answers(participant_id: int) -> dict[str, Value]:
    pages = Response.objects.filter(participant_id=participant_id).values_list("answers", flat=True)
    return {column: value for answers in pages for column, value in answers.items()}


def page_order(design: Design, group: str, stored: str) -> list[int]:
    """Returns a participant's pages, as indexes into the design's. Only a shuffled order is stored."""
    return [int(index) for index in stored.split(",")] if stored else design.group(group).page_order


# These two depend on the frozen design alone, so no worker's copy can be out of date.
@functools.lru_cache(maxsize=1024)
def _cached_order(digest: str, group: str, stored_order: str) -> list[int]:
    return page_order(design_with_digest(digest), group, stored_order)


@functools.lru_cache(maxsize=4096)
def _cached_numbers(digest: str, group: str, stored_order: str, position: int) -> dict[str, int]:
    return page_numbers(design_with_digest(digest), _cached_order(digest, group, stored_order), position)


class Visit:
    """A participant who is under way, at their current page."""

    def __init__(self, who: store.Whereabouts, own_link: bool) -> None:
        self.who, self.own_link = who, own_link
        self.design = design_with_digest(who.digest)
        self.order = _cached_order(who.digest, who.group, who.page_order)
        self.index = self.order[who.position]
        varied = variation(self.design, self.order, self.index, who.seed, lambda: self._earlier)
        self.form = page_form(who.digest, self.index, self._shown(self.index, {}), own_link, varied)

    @functools.cached_property
    def _earlier(self) -> dict[str, Value]:
        return stored_answers(self.who.id)

    def _shown(self, index: int, new: Answers) -> tuple[int, ...]:
        """Returns the places of a page's questions that apply, given the stored answers and `new`."""
        return tuple(
            number
            for number, question in enumerate(self.design.pages[index].questions)
            if question.shown_if is None or question.is_shown({**self._earlier, **new})
        )

    def html(self, data: QueryDict | None = None) -> str:
        """Returns the page. With `data`, it keeps those answers and says what is wrong with them."""
        script = eventstore.script_settings(self.who, self.own_link) if self.form.scripted else None
        numbers = _cached_numbers(self.who.digest, self.who.group, self.who.page_order, self.who.position)
        return self.form.html(numbers, self.who.seed, data, script)

    def submit(self, data: QueryDict) -> bool:
        """Returns False if an answer is missing or bad. Otherwise saves, unless they have left the page."""
        if self.form.scripted:
            eventstore.keep_final(self.who, self.form.page, data.get("events", ""))
        answers = self.form.answers(data)
        if answers is None:
            return False
        option_orders = self.form.option_orders(self.who.seed)
        submission = store.Submission(self.index, answers, option_orders, *_observations(data))
        position, status = self._next(answers)
        store.save(self.who, submission, position, status)
        return True

    def _next(self, answers: Answers) -> tuple[int, str]:
        """Returns the position and the status that these answers lead to."""
        questions = (field.question for field in self.form.fields.values())
        failed_roles = {q.role for q in questions if q.role and not q.is_right(answers)}
        if "screening" in failed_roles:
            return self.who.position, Status.SCREENED_OUT.value
        if "attention" in failed_roles and self._failed_too_many(answers):
            return self.who.position, Status.FAILED_CHECKS.value
        for position in range(self.who.position + 1, len(self.order)):
            index = self.order[position]
            # A page is skipped when it has questions and none of them applies.
            if not self.design.pages[index].questions or self._shown(index, answers):
                return position, Status.INCOMPLETE.value
        return len(self.order), Status.COMPLETE.value

    def _failed_too_many(self, new: Answers) -> bool:
        allowed = self.design.attention_failures_allowed
        if allowed is None:
            return False
        answers = {**self._earlier, **new}
        pages = [self.design.pages[index] for index in self.order[: self.who.position + 1]]
        checks = [q for page in pages if not page.practice for q in page.questions if q.role == "attention"]
        failures = [check for check in checks if check.is_shown(answers) and not check.is_right(answers)]
        return len(failures) > allowed


def _observations(data: QueryDict) -> tuple[int | None, int | None, bool | None]:
    match = OBSERVED.fullmatch(data.get("observed", ""))
    if match is None:
        return None, None, None
    pastes, focus_losses, text_altered = match.groups()
    return int(pastes), int(focus_losses), text_altered == "1"
