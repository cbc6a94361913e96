"""A shared scale's form. Saving it keeps all that names one of its options with that option."""

from surveys.admin.design.forms.optionsbox import OptionsBox, TypedOptions
from surveys.admin.parts import PartForm
from surveys.draft.options.following import Consequences, Edit
from surveys.draft.options.matching import PublishedOptions
from surveys.draft.options.references import codes_for, consequences_of
from surveys.draft.options.worded import choices_of, read_worded, set_options
from surveys.models import Question, Scale
from workspace.forms import save_with


class ScaleForm(PartForm):
    def set_up(self) -> None:
        self.fields["options"].widget = OptionsBox()
        save_with(self.fields["codes"], "options")
        self.consequences = Consequences()

    def clean(self) -> dict[str, object]:
        data, scale = super().clean(), self.instance
        if not scale.pk or len(data.get("options", ())) < 2 or "codes" not in data:
            return data
        if data["codes"] and len(data["codes"]) != len(data["options"]):
            return data  # The model reports it.
        users = read_worded(Question.objects.filter(scale=scale))
        questions = [each.question for each in users]
        previous = choices_of(scale, scale.codes)
        typed = TypedOptions(self, previous, PublishedOptions(self.study).of(questions))
        if data["codes"] == scale.codes:
            data["codes"] = codes_for(typed.match.identities, previous, users) or scale.codes
        set_options(scale, typed.labels, typed.match.identities)
        scale.codes = data["codes"]
        edits = [Edit(each, each.copy()) for each in users]
        for edit in edits:
            edit.after.question.scale = scale
        self.consequences = consequences_of(self.study, edits)
        typed.check(self.consequences)
        return data

    def save(self, commit: bool = True) -> Scale:
        scale = super().save(commit)
        self.consequences.save()
        return scale
