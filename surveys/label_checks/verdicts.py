"""Raters' verdicts, and their way back to the translations."""

from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction

from analysis.errors import InputError
from analysis.spec.label_rules import VERDICTS, verdict
from stimuli.models import Collection, Translation
from surveys.models import Item, Study, Variant
from workspace.access import RequestUser

if TYPE_CHECKING:
    from analysis.data.dataset import Dataset
    from analysis.results.agreement import Rated


class Checked(NamedTuple):
    translation: Translation
    rated: "Rated"
    # On the label that it has now. Raters never see a label, so their ratings outlive a change of it.
    verdict: bool | None

    @property
    def is_news(self) -> bool:
        return self.verdict is not None and self.verdict != self.translation.confirmed


def checked_translations(study: Study, data: "Dataset") -> list[Checked]:
    """Return the draft's translations whose text is still the one that was rated, with their verdicts."""
    # pandas must not load with the server.
    from analysis.results.agreement import Shown, rated_translations

    used = [
        *Item.objects.filter(block__study=study).values_list("translation", flat=True),
        *Variant.objects.filter(item__block__study=study).values_list("translation", flat=True),
    ]
    translations = Translation.objects.filter(pk__in=set(used)).select_related("passage")
    rated, found = rated_translations(data), []
    for each in translations.order_by("passage_id", "pk"):
        shown = Shown(each.passage.key, each.system, each.text.replace("\r\n", "\n").strip())
        if ratings := rated.get(shown):
            found.append(Checked(each, ratings, verdict(each.label, ratings.ratings, data.plan.label_rules)))
    return found


def record_verdicts(study: Study, user: RequestUser | None = None) -> list[Checked]:
    """Store real participants' verdicts on the translations. An unconfirmed label keeps an earlier one."""
    from surveys.results.datasets import load_dataset

    if not study.label_rules.exists():
        raise InputError(f"“{study.slug}” has no label rules, so it is not a check study.")
    checked = checked_translations(study, load_dataset(study, simulated=False))
    news = [each for each in checked if each.is_news]
    holders = {each.translation.passage.collection_id for each in news} - {study.collection_id}
    if user and Collection.objects.editable_by(user).filter(pk__in=holders).count() < len(holders):
        raise InputError(
            "Nothing was recorded: you may not edit the collection that holds these translations."
        )
    with transaction.atomic():
        for translation, _, confirmed in news:
            unchanged = Translation.objects.filter(
                pk=translation.pk, label=translation.label, text=translation.text
            )
            unchanged.update(confirmed=confirmed)
    return checked


def tally(checked: list[Checked]) -> str:
    """Return how many labelled translations got each verdict, in words."""
    verdicts = [each.verdict for each in checked if each.translation.label]
    return ", ".join(f"{verdicts.count(each)} {word}" for each, word in VERDICTS.items())
