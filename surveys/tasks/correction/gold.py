"""The gold standard in admin: the researcher corrects each translation, or saves it unchanged as right."""

from collections.abc import Mapping, Sequence

import msgspec
from django.core.exceptions import ValidationError
from django.http import QueryDict

from surveys.plugins import JsonObject, Material
from surveys.tasks.correction.data import Candidate, CorrectionData, CorrectionOptions, GoldEntry
from surveys.tasks.correction.errors import errors_in
from surveys.tasks.correction.material import KIND, for_editor, gold_of, offered, sentence_of, wording
from surveys.tasks.correction.operations import Operation
from surveys.tasks.correction.options import cause_names, entries
from surveys.tasks.correction.spacing import as_text
from surveys.tasks.correction.submission import replayed


def _candidates(options: CorrectionOptions, materials: Sequence[Material]) -> dict[str, Candidate]:
    """Return the translations that any condition is offered, by their wording."""
    return {wording(each): each for material in materials for each in offered(options, material)}


def _stored(candidate: Candidate, material: Material) -> list[Operation] | None:
    """Return its gold standard's operations, or None if they are missing or do not fit it."""
    try:
        operations = gold_of(candidate, material)
        sentence_of(candidate, operations or ())
    except ValueError:
        return None
    return operations


def _row(candidate: Candidate, operations: list[Operation] | None) -> JsonObject:
    sentence = sentence_of(candidate, operations or ())
    return {
        **candidate,
        "done": operations is not None,
        "errors": len(errors_in(sentence)),
        "fixed": as_text(sentence, candidate["text"]),
    }


def _current(stored: list[list[Operation] | None], asked: str) -> int:
    """Return the index of the translation to open: the one asked for, or the first that is still to do."""
    for index in range(len(stored)):
        if asked == str(index + 1):
            return index
    return stored.index(None) if None in stored else 0


def gold_page(options: CorrectionOptions, materials: Sequence[Material], query: QueryDict) -> JsonObject:
    candidates = list(_candidates(options, materials).values())
    stored = [_stored(each, materials[0]) for each in candidates]
    rows = [_row(candidate, operations) for candidate, operations in zip(candidates, stored, strict=True)]
    current = _current(stored, query.get("translation", ""))
    # Work that was refused comes back with the translation that it was done on.
    current = next(
        (at for at, each in enumerate(candidates) if wording(each) == query.get("wording")), current
    )
    passage = materials[0].passage
    settings = {
        "translations": [for_editor(candidates[current])],
        "operations": stored[current] or [],
    }
    return {
        "source": passage.source,
        "source_language": passage.source_language,
        "language": passage.target_language,
        "causes": entries(options["causes"]),
        "rows": rows,
        "current": current,
        "wording": wording(candidates[current]),
        "settings": msgspec.json.encode(settings).decode(),
    }


def read_gold(
    options: CorrectionOptions, materials: Sequence[Material], posted: QueryDict
) -> list[Mapping[str, object]]:
    if "forget" in posted:
        return []
    candidates = _candidates(options, materials)
    words = posted.get("wording", "")
    if words not in candidates:
        raise ValidationError("The translation has changed since this page was opened.")
    causes = cause_names(entries(options["causes"]))
    sent, _ = replayed([candidates[words]], causes, posted.get("work", ""))
    kept: dict[object, Mapping[str, object]] = {
        entry.get("words"): entry for entry in materials[0].gold.get(KIND, ())
    }
    kept[words] = GoldEntry(words=words, operations=msgspec.json.decode(msgspec.json.encode(sent.operations)))
    return [kept[each] for each in candidates if each in kept]


def with_gold_of(data: CorrectionData, newer: Sequence[CorrectionData]) -> CorrectionData:
    """Take a newer gold standard only for the same words and causes, which are what people were offered.

    An item whose gold standard was removed has none in any version.
    """
    if newer and not any("gold" in each for page in newer for each in page["translations"]):
        return {**data, "translations": [_without_gold(each) for each in data["translations"]]}
    causes = set(cause_names(data["causes"]))
    golds = {}
    for page in newer:
        if page["source"] == data["source"] and set(cause_names(page["causes"])) == causes:
            golds.update({wording(each): each["gold"] for each in page["translations"] if "gold" in each})
    if any(wording(each) not in golds for each in data["translations"]):
        return data
    return {**data, "translations": [{**each, "gold": golds[wording(each)]} for each in data["translations"]]}


def _without_gold(candidate: Candidate) -> Candidate:
    bare = candidate.copy()
    bare.pop("gold", None)
    return bare
