"""The gold standard in admin: the researcher corrects each translation, or saves it unchanged as right."""

from collections.abc import Sequence

import msgspec
from django.core.exceptions import ValidationError
from django.http import QueryDict

from surveys.plugins import Data, Material
from surveys.tasks.correction.errors import errors_in
from surveys.tasks.correction.material import KIND, gold_of, offered, sentence_of, wording
from surveys.tasks.correction.operations import Operation, joined
from surveys.tasks.correction.options import entries
from surveys.tasks.correction.submission import replayed


def _candidates(options: Data, materials: Sequence[Material]) -> list[Data]:
    return list(
        {wording(each): each for material in materials for each in offered(options, material)}.values()
    )


def _stored(candidate: Data, material: Material) -> list[Operation] | None:
    try:
        sentence_of(candidate, (operations := gold_of(candidate, material)) or ())
    except ValueError:
        return None
    return operations


def gold_page(options: Data, materials: Sequence[Material], query: QueryDict) -> Data:
    candidates, rows = _candidates(options, materials), []
    stored = [_stored(each, materials[0]) for each in candidates]
    for candidate, operations in zip(candidates, stored, strict=True):
        sentence = sentence_of(candidate, operations or ())
        errors = len(errors_in(sentence))
        rows.append(
            candidate | {"done": operations is not None, "errors": errors, "fixed": joined(sentence.words)}
        )
    asked = {str(index + 1): index for index in range(len(rows))}.get(query.get("translation", ""))
    current = asked if asked is not None else stored.index(None) if None in stored else 0
    passage = materials[0].passage
    settings = {
        "translations": [candidates[current]],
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


def read_gold(options: Data, materials: Sequence[Material], posted: QueryDict) -> list[Data]:
    if "forget" in posted:
        return []
    candidates = {wording(each): each for each in _candidates(options, materials)}
    if (words := posted.get("wording", "")) not in candidates:
        raise ValidationError("The translation has changed since this page was opened.")
    causes = [name for name, _ in entries(options["causes"])]
    sent, _ = replayed([candidates[words]], causes, posted.get("work", ""))
    kept = {entry.get("words"): entry for entry in materials[0].gold.get(KIND, ())}
    kept[words] = {"words": words, "operations": msgspec.json.decode(msgspec.json.encode(sent.operations))}
    return [kept[each] for each in candidates if each in kept]


def with_gold_of(data: Data, newer: Sequence[Data]) -> Data:
    """Only for the same words and causes: nobody can be judged on what they were not offered."""
    asked = data["source"], dict(data["causes"]).keys()
    golds = {
        wording(each): each["gold"]
        for page in newer
        if (page["source"], dict(page["causes"]).keys()) == asked
        for each in page["translations"]
        if "gold" in each
    }
    if any(wording(each) not in golds for each in data["translations"]):
        return data
    return data | {"translations": [each | {"gold": golds[wording(each)]} for each in data["translations"]]}
