"""The Plan tab, and the forms for scores, exclusion rules, comparisons and curves."""

from collections import defaultdict
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from analysis.checks import check_plan
from analysis.choosing import TESTS_BY_KIND
from analysis.describing import departures, describe
from analysis.layout import Layout, layouts
from analysis.plan import COMPARISON_FIELDS, RULE_FIELDS, SCORE_FIELDS, TESTS, Plan
from surveys.admin.frame import render, study_page, text_file
from surveys.admin.parts import PartForm, StudyPartAdmin, add_url, change_url, show_when
from surveys.admin.planfields import picker
from surveys.design.drafts import whole_draft
from surveys.design.freezing import freeze
from surveys.exporting.dataset import open_dataset
from surveys.models import Comparison, Curve, ExclusionRule, Score, Study
from surveys.results.choices import choices_in
from surveys.results.contexts import pooled_versions, preregistration_of
from surveys.results.plans import frozen_plan, working_plan

SECTIONS = {
    "scores": (Score, "Scores", "One number for each participant, made from their answers."),
    "exclusion_rules": (
        ExclusionRule,
        "Exclusion rules",
        "Applied in this order. The unfinished and anyone you exclude by hand need no rule.",
    ),
    "comparisons": (Comparison, "Comparisons", "The design picks each test unless you name one."),
    "curves": (
        Curve,
        "Curves",
        "Ratings from item to item, or calibration. With none, the items' ratings are plotted.",
    ),
}
# What each field names.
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


def draft_layouts(study: Study, plan: Plan) -> list[Layout]:
    return layouts({0: freeze(whole_draft(study))[0]}, plan)


@study_page("plan/", "plan", tab="Plan", order=20)
def plan_page(request: HttpRequest, study: Study) -> HttpResponse:
    plan = working_plan(study)
    found = draft_layouts(study, plan)
    remarks = defaultdict(list)
    for remark in check_plan(plan, found):
        remarks[remark.section, remark.key].append(remark)
    sections = []
    for name, (model, heading, hint) in SECTIONS.items():
        parts = {part.key: part for part in getattr(plan, name)}
        rows = [
            (row, change_url(row), describe(parts[row.key], found), remarks[name, row.key])
            for row in getattr(study, name).filter(key__in=parts)
        ]
        meta = model._meta
        sections.append((heading, hint, meta.model_name, meta.verbose_name, add_url(model, study), rows))
    with open_dataset(study) as data:
        frozen = next(iter(pooled_versions(data)), None)
    changes = departures(frozen_plan(frozen), plan, found) if frozen else []
    return render(
        request,
        "admin/study/plan.html",
        sections=sections,
        frozen=frozen,
        changes=changes,
        versions=study.versions.all(),
    )


@study_page("plan/preregistration/<int:version_id>/", "preregistration", under="plan")
def preregistration(request: HttpRequest, study: Study, version_id: int) -> HttpResponse:
    version = get_object_or_404(study.versions, pk=version_id)
    name = f"{study.slug}-v{version.number}-preregistration.txt"
    return text_file(preregistration_of(version), name, "text/plain", download=False)


class PlanForm(PartForm):
    in_order: tuple[str, ...] = ()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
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

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        show_when(self.fields["bound"], "test", ["equivalence"])
        self.fields["test"].choices = [("", "The one that suits the design"), *TESTS.items()]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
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
    change_form_template = "admin/study/plan_form.html"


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
