"""Where a participant is in their pages, and where a submission takes them."""

import functools
import re
from typing import Literal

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
    return [int(index) for index in stored.split(",")] if stored else design.group(group).page_order


class Visit:
    """A participant who is under way, at their current page."""

    def __init__(self, who: store.Whereabouts, can_withdraw: bool) -> None:
        self.who, self.own_link = who, can_withdraw
        self.design = design_with_digest(who.digest)
        self.order = page_order(self.design, who.group, who.page_order)
        self.index = self.order[who.position]
        varied = variation(self.design, self.order, self.index, who.seed, lambda: self._earlier)
        self.form = page_form(who.digest, self.index, self._shown(self.index, {}), can_withdraw, varied)

    @functools.cached_property
    def _earlier(self) -> dict[str, Value]:
        return stored_answers(self.who.id)

    def _shown(self, index: int, new: Answers) -> tuple[int, ...]:
        return tuple(
            number
            for number, question in enumerate(self.design.pages[index].questions)
            if question.shown_if is None or question.is_shown({**self._earlier, **new})
        )

    def html(self, data: QueryDict | None = None) -> str:
        script = self.form.scripted and eventstore.script_settings(self.who, self.own_link)
        return self.form.html(
            page_numbers(self.design, self.order, self.who.position), self.who.seed, data, script
        )

    def submit(self, data: QueryDict) -> Literal["stored", "invalid", "late"]:
        """Late if the participant is no longer on this page."""
        if self.form.scripted:
            eventstore.keep_final(self.who, self.form.page, data.get("events", ""))
        if (answers := self.form.answers(data)) is None:
            return "invalid"
        seen = OBSERVED.fullmatch(data.get("observed", ""))
        flags = (int(seen[1]), int(seen[2]), seen[3] == "1") if seen else (None, None, None)
        submission = store.Submission(self.index, answers, self.form.option_orders(self.who.seed), *flags)
        position, status = self._next(answers)
        return "stored" if store.save(self.who, submission, position, status) else "late"

    def _next(self, answers: Answers) -> tuple[int, str]:
        failed = {
            field.question.role
            for field in self.form.fields.values()
            if field.question.role and not field.question.is_right(answers)
        }
        if "screening" in failed:
            return self.who.position, Status.SCREENED_OUT.value
        if "attention" in failed and self._failed_too_many(answers):
            return self.who.position, Status.FAILED_CHECKS.value
        for position in range(self.who.position + 1, len(self.order)):
            # A page is skipped when it has questions and none of them applies.
            if not self.design.pages[index := self.order[position]].questions or self._shown(index, answers):
                return position, Status.INCOMPLETE.value
        return len(self.order), Status.COMPLETE.value

    def _failed_too_many(self, new: Answers) -> bool:
        if (allowed := self.design.attention_failures_allowed) is None:
            return False
        answers = {**self._earlier, **new}
        pages = [self.design.pages[index] for index in self.order[: self.who.position + 1]]
        checks = [q for page in pages if not page.practice for q in page.questions if q.role == "attention"]
        return sum(check.is_shown(answers) and not check.is_right(answers) for check in checks) > allowed
