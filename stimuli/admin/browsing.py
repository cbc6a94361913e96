"""Browsing a collection's translations, and its matched sets."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.db.models import F, FloatField, OrderBy, QuerySet
from django.db.models.expressions import Expression
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import HttpResponse

from analysis.errors import InputError
from analysis.results.metrics import METRIC_NAMES
from stimuli.admin.frame import collection_page
from stimuli.admin.queries import FilterForm, filters_in
from stimuli.models import Collection, Passage, Translation
from stimuli.selection.filters import NO_LABEL, SCORE_NAMES, selected, untranslated
from stimuli.selection.matching import fetch_sets, matched_sets
from stimuli.selection.overview import Holdings, overview
from stimuli.selection.plot import plot
from stimuli.selection.thresholds import applied_thresholds
from workspace.frame import AdminRequest, render

TRANSLATIONS_A_PAGE = 40
SETS_A_PAGE = 15
COLOURS = 7


def colours_in(collection: Collection, labels: Iterable[str]) -> dict[str, int]:
    """Return each label's number in the stylesheet's palette. Labels that have thresholds come first."""
    with_thresholds = [threshold.label for threshold in applied_thresholds(collection)]
    names = dict.fromkeys([*with_thresholds, *sorted(filter(None, labels))])
    return {name: index % COLOURS + 1 for index, name in enumerate(names)}


class Order(NamedTuple):
    label: str
    order_by: OrderBy | str


def _orders(collection: Collection, held: Holdings) -> dict[str, Order]:
    """Return the ways to sort the list, by their value in the address."""
    scores: list[tuple[str, str, F | Expression]] = [(key, SCORE_NAMES[key], F(key)) for key in held.ranges]
    if collection.system_scores:
        scores += [
            (key, name, Cast(KT(f"scores__{key}"), FloatField())) for key, name in METRIC_NAMES.items()
        ]
    orders = {"": Order("As imported", "passage_id")}
    for key, name, value in scores:
        orders[f"-{key}"] = Order(f"{name}, highest first", value.desc(nulls_last=True))
        orders[key] = Order(f"{name}, lowest first", value.asc(nulls_last=True))
    return orders


@collection_page("change/", "collection_change", tab="Browse", order=10, retry=True)
def browse(request: AdminRequest, collection: Collection) -> HttpResponse:
    held, filters = overview(collection), filters_in(request.GET)
    scores = held.scores(z=request.GET.get("units") == "z")
    orders = _orders(collection, held)
    order = orders.get(request.GET.get("order", ""), orders[""]).order_by
    found, fault = _found(collection, filters)
    alone = Passage.objects.none() if fault else untranslated(collection, filters)
    # One pass serves the count, the plot and the page, as a search reads every text.
    points = list(found.order_by(order, "pk").values_list("pk", "label", *scores))
    page = Paginator(points, TRANSLATIONS_A_PAGE).get_page(request.GET.get("page"))
    kept = {**filters, **{name: request.GET[name] for name in ("units", "order") if request.GET.get(name)}}

    def link(**changes: str) -> str:
        return f"?{urlencode({**kept, **changes})}"

    drawn = plot(held, scores, points)
    marks = []
    for mark in drawn.marks if drawn else ():
        bounds = {score: f"{low!r}:{high!r}" for score, (low, high) in mark.bounds.items()}
        marks.append((mark, link(**bounds)))
    legend = []
    for label, count in Counter(point[1] for point in points).most_common(COLOURS + 1):
        legend.append((label, count, 100 * count / len(points), link(label=label or NO_LABEL)))
    ids = [point[0] for point in page]
    [translations] = fetch_sets([ids])
    return render(
        request,
        "admin/stimuli/browsing/browse.html",
        held=held,
        form=FilterForm(filters, held),
        filters=urlencode(filters),
        orders={key: each.label for key, each in orders.items()},
        colours=colours_in(collection, held.labels),
        plot=drawn,
        marks=marks,
        legend=legend,
        page=page,
        translations=translations,
        fault=fault,
        untranslated=Paginator(alone, TRANSLATIONS_A_PAGE).get_page(request.GET.get("passages")),
    )


def _found(collection: Collection, filters: dict[str, str]) -> tuple[QuerySet[Translation], str]:
    """Return what passes the filters, or nothing and the fault in them, so that the form can keep them."""
    try:
        return selected(collection, filters), ""
    except InputError as error:
        return Translation.objects.none(), str(error)


@collection_page("matches/", "matches", tab="Matched sets", order=30, retry=True)
def matches(request: AdminRequest, collection: Collection) -> HttpResponse:
    held, filters = overview(collection), filters_in(request.GET)
    colours = colours_in(collection, held.labels)
    offered = [label for label in colours if label in held.labels]
    labels = request.GET.getlist("match") or offered[:COLOURS]
    found, fault = _found(collection, filters)
    sets = matched_sets(collection, found, labels) if len(labels) > 1 and not fault else []
    page = Paginator(sets, SETS_A_PAGE).get_page(request.GET.get("page"))
    return render(
        request,
        "admin/stimuli/browsing/matches.html",
        form=FilterForm(filters, held),
        filters=urlencode({**filters, "match": labels}, doseq=True),
        offered=[(label, held.labels[label]) for label in offered],
        labels=labels,
        fault=fault,
        colours=colours,
        page=page,
        sets=fetch_sets(list(page)),
    )
