"""Setting a collection's thresholds, with each label's share shown before anything changes."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, QueryDict

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.admin.browsing import colours_in
from stimuli.admin.frame import collection_page, to_page
from stimuli.models import Collection
from stimuli.selection.filters import SCORE_NAMES
from stimuli.selection.labelling import apply_thresholds, shares
from stimuli.selection.overview import Holdings, overview
from stimuli.selection.thresholds import (
    DEFAULTS_NOTE,
    LONGEST_LABEL,
    MOST_LABELS,
    Bounds,
    Threshold,
    applied_thresholds,
    check_thresholds,
    default_thresholds,
    scales_note,
    scales_of,
)
from workspace.access import Role
from workspace.forms import EditForm
from workspace.frame import AdminRequest, render
from workspace.jobs.current import running
from workspace.jobs.starting import in_background
from workspace.saving.foresight import once_a_save, save_in_hand

ENDS = {"low": "at least", "high": "at most"}
MOST_LABELLED_AT_ONCE = 5000
APPLYING = "Applying labels"
_holdings = once_a_save(overview)


class ThresholdsForm(EditForm, forms.Form):
    """A row for each label and one to spare. Emptying a name drops its row."""

    replace = forms.BooleanField(
        label="Also replace labels that were imported, typed or checked by raters", required=False
    )

    def __init__(
        self, data: QueryDict | None, held: Holdings, scores: list[str], start: list[Threshold]
    ) -> None:
        super().__init__(data)
        self.held, self.scores = held, scores
        if data:
            named = [row for row in range(MOST_LABELS) if data.get(f"label_{row}")]
            rows_used = max(named, default=-1) + 1
        else:
            rows_used = len(start)
        self.size = min(rows_used + 1, MOST_LABELS)
        for row in range(self.size):
            given = start[row] if row < len(start) and not data else Threshold("", {})
            hints = {"aria-label": f"Label {row + 1}", "placeholder": "Another label"}
            self.fields[f"label_{row}"] = forms.CharField(
                max_length=LONGEST_LABEL, required=False, initial=given.label, widget=forms.TextInput(hints)
            )
            for score, end in self._cells():
                value = getattr(given.bounds.get(score, Bounds()), end)
                self.fields[f"{score}_{end}_{row}"] = forms.FloatField(
                    required=False,
                    initial=None if value is None else f"{value:.10g}",
                    widget=forms.NumberInput(
                        {"aria-label": f"Label {row + 1}: {SCORE_NAMES[score]} {ENDS[end]}"}
                    ),
                )

    def _cells(self) -> list[tuple[str, str]]:
        return [(score, end) for score in self.scores for end in ENDS]

    def headings(self) -> list[str]:
        return [f"{SCORE_NAMES[score]} {ENDS[end]}" for score, end in self._cells()]

    def rows(self) -> list[list[forms.BoundField]]:
        names = ["label", *(f"{score}_{end}" for score, end in self._cells())]
        return [[self[f"{name}_{row}"] for name in names] for row in range(self.size)]

    def _typed_bounds(self, row: int) -> dict[str, Bounds]:
        """Return the row's bounds, for the scores that it limits."""
        typed = {}
        for score in self.scores:
            bounds = Bounds(*(self.cleaned_data.get(f"{score}_{end}_{row}") for end in ENDS))
            if bounds != Bounds():
                typed[score] = bounds
        return typed

    def clean(self) -> None:
        self.thresholds = []
        for row in range(self.size):
            if label := self.cleaned_data.get(f"label_{row}"):
                self.thresholds.append(Threshold(label, self._typed_bounds(row)))
        try:
            if not self.errors:
                check_thresholds(self.thresholds, self.held)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def _scores_offered(held: Holdings, thresholds: list[Threshold]) -> list[str]:
    """Return the scores that get columns: those that the thresholds use, and any others in the same units."""
    offered = set()
    for threshold in thresholds:
        for score in threshold.bounds:
            offered.update([score, *held.scores(z=score.endswith("_z"))])
    return [score for score in held.ranges if score in offered]


# An analyst may try thresholds, and not apply them.
@collection_page("labels/", "labels", tab="Labels", order=20, post=Role.ANALYST, retry=True)
def labels(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    held, applied, units = _holdings(collection), applied_thresholds(collection), request.GET.get("units")
    scales = scales_of(held, ":".join(request.GET.getlist("scale")))
    thresholds = applied if applied and not units else default_thresholds(held, scales, z=units == "z")
    scores = _scores_offered(held, thresholds)
    form = ThresholdsForm(request.POST or None, held, scores, thresholds)
    replace = False
    if form.is_valid():
        thresholds, replace = form.thresholds, form.cleaned_data["replace"]
        if "apply" in request.POST:
            request.frame.require(Role.EDITOR)
            if not _is_being_labelled(collection):
                return _apply(request, collection, thresholds, replace, held.labels.total())
            form.add_error(
                None, "Labels are being applied, so these were not. Apply them when that has ended."
            )
    # Nobody sees the page that a save is compared with, and its queries are repeated under the lock.
    is_seen = request.method == "POST" or not save_in_hand.get()
    shows_shares = is_seen and held.ranges and not form.errors
    return render(
        request,
        "admin/stimuli/labels.html",
        held=held,
        form=form,
        defaults_note=DEFAULTS_NOTE,
        scales_note=scales_note(scales),
        scale=[f"{end:g}" for end in next(iter(scales.values()), ())],
        lacks=[name for name in ("fluency", "adequacy") if not any(name in score for score in held.ranges)],
        colours=colours_in(collection, [*held.labels, *(threshold.label for threshold in thresholds)]),
        shares=shares(collection, thresholds, replace) if shows_shares else None,
    )


def _is_being_labelled(collection: Collection) -> bool:
    """A form is compared with the stored thresholds, and not with those that a job has yet to store."""
    return running.get() is None and collection.jobs.filter(title=APPLYING, ended=None).exists()


def _apply(
    request: AdminRequest, collection: Collection, thresholds: list[Threshold], replace: bool, size: int
) -> HttpResponseBase:
    """The form is saved in a transaction, where nobody can wait for a job. So only large work becomes one."""

    def work() -> HttpResponse:
        changed = apply_thresholds(collection, thresholds, replace)
        messages.success(request, f"Changed {counted(changed, 'label')}.")
        return to_page(collection, "labels")

    if size <= MOST_LABELLED_AT_ONCE:
        return work()
    return in_background(request, APPLYING, work, shared=True, repeatable=True, role=Role.EDITOR)
