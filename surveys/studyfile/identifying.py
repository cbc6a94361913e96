"""A study file has no identities. Its parts get those of the draft that it replaces, by key and label."""

from surveys.draft.options.carrying import FormerOptions
from surveys.models import Block, Condition, Cue, Group, Item, Question, Scale, Stage, Study, Task, Wording
from surveys.models.identities import Identified, identify
from surveys.studyfile.validating import UnsavedStudy

# Each comes after those that it is inside.
IDENTIFIED: tuple[type[Identified], ...] = (Condition, Group, Block, Stage, Item, Question, Cue, Task)


class FormerDraft:
    """What is known of a draft's identities, read before its rows are deleted."""

    def __init__(self, study: Study) -> None:
        self._parts = {model: model.stored_parts(study) or model.implied_parts(study) for model in IDENTIFIED}
        self._options = FormerOptions(study)

    def hand_over(self, unsaved: UnsavedStudy) -> None:
        for model, parts in self._parts.items():
            identify(unsaved.rows(model), parts)
        questions = unsaved.rows(Question)
        for scale in unsaved.rows(Scale):
            self._options.carry_to_scale(scale, [each for each in questions if each.scale is scale])
        for question in questions:
            self._options.carry_to_question(question)
        for wording in unsaved.rows(Wording):
            self._options.carry_to_wording(wording)
