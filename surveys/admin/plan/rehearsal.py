"""A study's Rehearse tab: expectations, power, and simulated participants."""

from functools import partial

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse, HttpResponseBase

from analysis.errors import InputError
from analysis.rehearsal.assumptions import KINDS, LIMITS, VARIATIONS, Settings, defaults
from analysis.spec.design import Level, all_columns
from surveys.admin.frame import study_page, to_page
from surveys.admin.parts import PartForm, StudyPartAdmin
from surveys.draft.drafts import whole_draft
from surveys.models import Expectation, Participant, Study
from surveys.studyfile.dumping import dump
from surveys.versions.freezing import freeze
from workspace.forms import field_of
from workspace.frame import AdminRequest, render
from workspace.jobs.starting import in_background
from workspace.progress import progress_bar

# Any editor can ask for these, and they take room in the database.
MOST_SIMULATED = 2000


class PowerForm(forms.Form):
    target = forms.IntegerField(
        label="Power wanted, in percent",
        initial=Settings().target,
        min_value=LIMITS["target power in percent"][0],
        max_value=LIMITS["target power in percent"][1],
    )
    sizes = forms.CharField(
        label="People recruited per group",
        required=False,
        max_length=1000,
        help_text="Empty: find the number. Give one, such as 50, to see the power that it buys.",
    )


class SimulationForm(forms.Form):
    n = forms.IntegerField(
        label="Participants",
        initial=120,
        min_value=0,
        max_value=MOST_SIMULATED,
        help_text="They replace those simulated before. 0 removes them.",
    )


@study_page("rehearse/", "rehearse", tab="Rehearse", order=30)
def rehearse_page(request: AdminRequest, study: Study) -> HttpResponseBase:
    form = PowerForm(request.GET if "target" in request.GET else None)
    if not form.is_valid():
        return _page(request, study, form)
    # A rehearsal that began before an edit is not this one.
    key = f"{request.get_full_path()} {dump(whole_draft(study))}"
    return in_background(request, "Rehearsing", partial(_page, request, study, form), key=key)


def _page(request: AdminRequest, study: Study, form: PowerForm) -> HttpResponse:
    try:
        outcome = _outcome(study, **form.cleaned_data) if form.is_valid() else {}
    except InputError as error:
        outcome = {"problem": str(error)}
    return render(
        request,
        "admin/study/plan/rehearse.html",
        form=form,
        simulation_form=SimulationForm(),
        expectations=study.expectations.all(),
        defaults=defaults([each.assumption for each in study.expectations.all()]),
        simulated=study.participants.filter(origin=Participant.Origin.SIMULATED).count(),
        **outcome,
    )


def _outcome(study: Study, target: int, sizes: str) -> dict[str, object]:
    from analysis.rehearsal import summary
    from analysis.rehearsal.files import figure_address
    from analysis.rehearsal.generator import Generator
    from analysis.rehearsal.options import read_sizes
    from analysis.rehearsal.power import rehearse
    from surveys.review.rehearsing import draft_design
    from surveys.simulation.participants import expectations
    from surveys.versions.plans import working_plan

    generator = Generator(draft_design(study), working_plan(study), expectations(study))
    settings = Settings(read_sizes(sizes, generator.design) if sizes else {}, target)
    with progress_bar("percent", total=100) as bar:
        rehearsal = rehearse(generator, settings, bar.update)
    return {
        "headline": summary.headline(rehearsal),
        "question": summary.question(rehearsal),
        "lines": summary.lines(rehearsal),
        "advice": list(summary.advice(rehearsal)),
        "notes": list(summary.notes(rehearsal)),
        "figure": "" if settings.sizes else figure_address(rehearsal),
    }


@study_page("rehearse/simulate/", "simulate", under="rehearse")
def simulate_participants(request: AdminRequest, study: Study) -> HttpResponseBase:
    if request.method != "POST":
        return to_page(study, "rehearse")
    form = SimulationForm(request.POST)
    if not form.is_valid():
        raise InputError(
            f"Simulate from 0 to {MOST_SIMULATED:,} participants here, or more with the simulate command."
        )
    work = partial(_simulate, request, study, form.cleaned_data["n"])
    return in_background(request, "Simulating participants", work, shared=True, repeatable=True)


def _simulate(request: AdminRequest, study: Study, n: int) -> HttpResponse:
    from surveys.review.rehearsing import simulate

    messages.success(request, f"Simulated participants: {simulate(study, n).total():,}.")
    return to_page(study, "rehearse")


class ExpectationForm(PartForm):
    fields_by_kind = {
        **{kind: ("group",) for kind in KINDS if kind not in VARIATIONS},
        "effect": ("score", "group", "condition"),
    }
    score = forms.ChoiceField(required=False)
    group = forms.ChoiceField(required=False)
    condition = forms.ChoiceField(required=False)

    def set_up(self) -> None:
        design, _ = freeze(whole_draft(self.study))
        columns = all_columns([design])
        numeric = [
            (question, name) for name, (_, question, column) in columns.items() if column.level != Level.TEXT
        ]
        scores = self.study.scores.values_list("key", flat=True)
        questions = [question.key for question, name in numeric if name == question.name]
        self._offer("score", "", [*scores, *questions, *(name for _, name in numeric)])
        self._offer("group", "All groups", [group.key for group in design.groups])
        self._offer("condition", "All conditions", [page.condition for page in design.pages])

    def _offer(self, name: str, empty: str, keys: list[str]) -> None:
        # The stored name stays on offer even if its part has been renamed since.
        known = dict.fromkeys([*keys, getattr(self.instance, name, "")])
        if name in self.fields:
            field_of(self, name, forms.ChoiceField).choices = [
                ("", empty),
                *((key, key) for key in known if key),
            ]


@admin.register(Expectation)
class ExpectationAdmin(StudyPartAdmin):
    tab = "rehearse"
    form = ExpectationForm
