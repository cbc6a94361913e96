"""The forms for scores, exclusion rules, comparisons and curves."""

from django import forms
from django.contrib import admin

from analysis.spec.choosing import TESTS_BY_KIND
from analysis.spec.plan import COMPARISON_FIELDS, RULE_FIELDS, SCORE_FIELDS, TESTS
from surveys.admin.parts import PartForm, StudyPartAdmin, show_when
from surveys.admin.plan.fields import picker
from surveys.admin.plan.plans import draft_layouts
from surveys.models import Comparison, Curve, ExclusionRule, Score
from surveys.results.choices import choices_in
from surveys.versions.plans import working_plan
from workspace.forms import field_of

# The list of choices that each field picks from.
PICKERS = {
    **dict.fromkeys(
        ("question", "add", "subtract", "score", "scores", "baseline", "before", "after", "against"), "values"
    ),
    **dict.fromkeys(("found", "expected"), "values"),
    **dict.fromkeys(("item", "items"), "items"),
    **dict.fromkeys(("conditions", "waived_conditions"), "conditions"),
    **dict.fromkeys(("groups", "waived_groups"), "groups"),
    "questions": "questions",
    "flags": "flags",
    "having": "traits",
    "split_by": "attributes",
}


class PlanForm(PartForm):
    in_order: tuple[str, ...] = ()

    def set_up(self) -> None:
        plan = working_plan(self.study)
        own_score = self.instance.key if isinstance(self.instance, Score) else ""
        choices = choices_in(plan, draft_layouts(self.study, plan), own_score)
        for name in PICKERS.keys() & self.fields.keys():
            current = getattr(self.instance, name)
            self.fields[name] = picker(
                self.fields[name], choices[PICKERS[name]], current, name in self.in_order
            )


class ScoreForm(PlanForm):
    fields_by_kind = SCORE_FIELDS
    in_order = ("add", "subtract")


class RuleForm(PlanForm):
    fields_by_kind = RULE_FIELDS


class ComparisonForm(PlanForm):
    fields_by_kind = COMPARISON_FIELDS
    in_order = ("scores", "groups", "conditions")

    def set_up(self) -> None:
        super().set_up()
        show_when(self.fields["bound"], "test", ["equivalence"])
        field_of(self, "test", forms.ChoiceField).choices = [
            ("", "The one that suits the design"),
            *TESTS.items(),
        ]

    def clean(self) -> dict[str, object]:
        cleaned = super().clean()
        if cleaned.get("test") != "equivalence":
            self.reset("bound")
        if cleaned.get("value") is None:
            self.reset("value")
        suitable = TESTS_BY_KIND.get(cleaned.get("kind", ""), ())
        if suitable and cleaned.get("test") not in ("", None, *suitable):
            self.add_error("test", f"This kind takes: {'; '.join(TESTS[test] for test in suitable)}.")
        return cleaned


class PlanPartAdmin(StudyPartAdmin):
    tab = "plan"
    form = PlanForm
    change_form_template = "admin/study/plan/plan_form.html"


@admin.register(Score)
class ScoreAdmin(PlanPartAdmin):
    form = ScoreForm


@admin.register(ExclusionRule)
class ExclusionRuleAdmin(PlanPartAdmin):
    form = RuleForm


@admin.register(Comparison)
class ComparisonAdmin(PlanPartAdmin):
    form = ComparisonForm
    fieldsets = [
        (None, {"fields": ["key", "label", "kind", "score", "scores", "value", "groups", "conditions"]}),
        ("The test", {"fields": ["test", "bound", "baseline", "pairs_only"]}),
        ("Reporting", {"fields": ["role", "family", "correction", "alpha"]}),
    ]


admin.site.register(Curve, PlanPartAdmin)
