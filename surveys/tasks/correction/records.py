"""A finished page in full: a line of corrections.jsonl, and the view in admin."""

import msgspec

from surveys.plugins import Data
from surveys.tasks import Work
from surveys.tasks.correction.errors import Error
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.measures import outcome_of
from surveys.tasks.correction.operations import decode_operations, joined


def record(work: Work) -> Data | None:
    if (outcome := outcome_of(work)) is None:
        return None
    data, candidate, sentence = work.data, outcome.candidate, outcome.sentence
    translations = [
        {"system": each["system"], "text": each["text"], "ticked": number in outcome.ticked}
        for number, each in enumerate(data["translations"], 1)
    ]
    correction = None
    if candidate and sentence:
        correction = {
            "system": candidate["system"],
            "text": candidate["text"],
            "corrected_text": joined(sentence.words),
            "source_words": candidate["source"],
            "words": candidate["words"],
            "corrected_words": sentence.words,
            "alignment": candidate["links"],
            "corrected_alignment": sentence.alignment,
            "operations": msgspec.json.decode(outcome.operations),
            "errors": [
                {"kind": e.kind, "words": e.words, "fix": e.fix, "causes": e.causes} for e in outcome.found
            ],
        }
    passage = {name: data[name] for name in ("passage", "source_language", "target_language", "source")}
    return passage | {"translations": translations, "correction": correction}


def inspection(work: Work) -> Data | None:
    if not (shown := record(work)) or not (outcome := outcome_of(work)):
        return None
    if not (candidate := outcome.candidate):
        return shown

    def told(error: Error | None) -> str:
        if error is None:
            return ""
        words = " ".join(candidate["words"][word] for word in error.words)
        return {
            "wrong": f"“{words}” becomes “{error.fix}”"
            + (f" ({', '.join(error.causes)})" if error.causes else ""),
            "extra": f"“{words}” is deleted",
            "missing": f"“{error.fix}” is added " + (f"after “{words}”" if words else "at the start"),
            "order": f"“{words}” is reordered",
        }[error.kind]

    pairs = [(None, error) for error in outcome.found] if outcome.pairs is None else outcome.pairs
    gold = "gold" in candidate and joined(sentence_of(candidate, decode_operations(candidate["gold"])).words)
    return shown | {"gold": gold, "errors": [(told(found), told(expected)) for expected, found in pairs]}
