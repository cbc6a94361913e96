"""The filters that browsing, matching, exporting and their commands share."""

import re
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Collate, Length
from django.db.models.lookups import Contains, IContains

from analysis.errors import InputError
from analysis.results.metrics import metric_name
from analysis.tables import parse_number
from stimuli.models import HUMAN_SCORES, Collection, Passage, Translation
from stimuli.segments import scored_against

SCORE_NAMES = dict(zip(HUMAN_SCORES, ("Fluency", "Adequacy", "Fluency z", "Adequacy z"), strict=True))
STATUSES = {"confirmed": True, "rejected": False, "unchecked": None}
NO_LABEL = "(none)"
LONGEST_SEARCH = 200
TEXT_FILTERS = {
    "search": "text in the translation, reference or source, or a passage's whole name",
    "label": f"only this label; {NO_LABEL} for none",
    "system": "only this system",
    "document": "only this document",
    "status": f"what raters made of the label: {', '.join(STATUSES)}",
    "shortest": "the fewest characters in the translation",
    "longest": "the most characters in the translation",
}


def add_filter_arguments(parser: ArgumentParser) -> None:
    # Otherwise argparse takes bounds such as -1:0 for an option.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    group = parser.add_argument_group("filters")
    for name in HUMAN_SCORES:
        option = f"--{name.replace('_', '-')}"
        group.add_argument(option, metavar="LO:HI", help="inclusive bounds; either may be left out")
    for name, meaning in TEXT_FILTERS.items():
        group.add_argument(f"--{name}", help=meaning)


def filters_among(options: Mapping[str, object]) -> dict[str, str]:
    """The filters that were given among a command's options."""
    return {name: str(options[name]) for name in (*HUMAN_SCORES, *TEXT_FILTERS) if options.get(name)}


def selected(collection: Collection, filters: Mapping[str, str]) -> QuerySet[Translation]:
    """The translations that pass `filters`, which holds text by filter name, as a query string does."""
    translations = Translation.objects.filter(passage__collection=collection)
    for score in HUMAN_SCORES:
        if text := filters.get(score):
            low, high = parse_bounds(score, text)
            translations = translations.filter(**{f"{score}__isnull": False})
            if low is not None:
                translations = translations.filter(**{f"{score}__gte": low})
            if high is not None:
                translations = translations.filter(**{f"{score}__lte": high})
    for name in TEXT_FILTERS:
        if value := _cleaned(filters, name):
            translations = translations.alias(length=Length("text")).filter(_condition(name, value))
    return translations


def untranslated(collection: Collection, filters: Mapping[str, str]) -> QuerySet[Passage]:
    """The passages with no translation that pass `filters`. None passes one that is about translations."""
    given = {name: _cleaned(filters, name) for name in (*HUMAN_SCORES, *TEXT_FILTERS)}
    search, document = given.pop("search"), given.pop("document")
    passages = collection.passages.filter(~Exists(Translation.objects.filter(passage=OuterRef("pk"))))
    if search:
        passages = passages.filter(_containing(search, ("reference", "source"), "key"))
    if document:
        passages = passages.filter(document=document)
    return passages.none() if any(given.values()) else passages


def _cleaned(filters: Mapping[str, str], name: str) -> str:
    return (filters.get(name) or "").replace("\0", "").strip()


def parse_bounds(score: str, text: str) -> tuple[float | None, float | None]:
    """Read inclusive bounds written as LO:HI. An end that is left out comes back as None."""
    try:
        low, high = (parse_number(end) if end.strip() else None for end in text.split(":"))
    except ValueError as error:
        raise InputError(f"The {score} bounds “{text}” are not LO:HI, as in 75:100.") from error
    if low is not None and high is not None and low > high:
        raise InputError(f"The {score} bounds “{text}” must have the lower one first.")
    return low, high


def named_scores(translation: Translation) -> list[tuple[str, str]]:
    """The name and rounded value of each score that it has, human scores first."""
    human = {name: getattr(translation, score) for score, name in SCORE_NAMES.items()}
    metrics = {}
    for key, value in sorted(translation.scores.items()):
        against = scored_against(translation.score_settings.get(key, ""))
        metrics[f"{metric_name(key)} against {against}" if against else metric_name(key)] = value
    return [(name, f"{round(value, 2):g}") for name, value in (human | metrics).items() if value is not None]


def _condition(name: str, value: str) -> Q:
    """Return the condition that one of TEXT_FILTERS sets."""
    match name:
        case "search":
            return _containing(value, ("text", "passage__reference", "passage__source"), "passage__key")
        case "label":
            return Q(label="" if value == NO_LABEL else value)
        case "system":
            return Q(system=value)
        case "document":
            return Q(passage__document=value)
        case "status":
            if value not in STATUSES:
                raise InputError(f"The status “{value}” is not one of {', '.join(STATUSES)}.")
            return Q(confirmed=STATUSES[value]) & ~Q(label="")
    if not re.fullmatch(r"[0-9]{1,9}", value):
        raise InputError(f"The {name} length “{value}” is not a whole number of characters.")
    return Q(length__gte=int(value)) if name == "shortest" else Q(length__lte=int(value))


def _containing(text: str, fields: Sequence[str], key: str) -> Q:
    """Return the condition that a text holds `text`, or that the passage has it as its name."""
    if len(text) > LONGEST_SEARCH:
        raise InputError(f"Search for at most {LONGEST_SEARCH} characters.")
    # Only ASCII is folded: SQLite can do no more, and PostgreSQL is faster so. Other letters
    # are tried in their usual spellings.
    plain = "C" if connection.vendor == "postgresql" else "BINARY"
    lookup = IContains if text.isascii() else Contains
    spellings = {text} if text.isascii() else {text, text.lower(), text.capitalize(), text.title()}
    found = [lookup(Collate(field, plain), spelling) for field in fields for spelling in sorted(spellings)]
    return Q(*found, (key, text), _connector=Q.OR)
