"""A finished page in full: a line of corrections.jsonl, and the view in admin."""

import msgspec

from surveys.plugins import JsonObject
from surveys.tasks import Work
from surveys.tasks.correction.data import Candidate, CorrectionData
from surveys.tasks.correction.errors import Error
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.measures import Marking, marking_of
from surveys.tasks.correction.operations import decode_operations
from surveys.tasks.correction.spacing import as_text


def record(work: Work[CorrectionData]) -> JsonObject | None:
    marking = marking_of(work)
    return _record(work.data, marking) if marking else None


def _record(data: CorrectionData, marking: Marking) -> JsonObject:
    return {
        "passage": data["passage"],
        "source_language": data["source_language"],
        "target_language": data["target_language"],
        "source": data["source"],
        "translations": [
            {"system": each["system"], "text": each["text"], "ticked": number in marking.ticked}
            for number, each in enumerate(data["translations"], 1)
        ],
        "correction": _correction(marking),
    }


def _correction(marking: Marking) -> JsonObject | None:
    candidate, sentence = marking.candidate, marking.sentence
    if not candidate or not sentence:
        return None
    return {
        "system": candidate["system"],
        "text": candidate["text"],
        "corrected_text": as_text(sentence, candidate["text"]),
        "source_words": candidate["source"],
        "words": candidate["words"],
        "corrected_words": sentence.words,
        "alignment": candidate["links"],
        "corrected_alignment": sentence.alignment,
        "operations": msgspec.json.decode(marking.operations),
        "errors": [
            {"kind": error.kind, "words": error.words, "fix": error.fix, "causes": error.causes}
            for error in marking.found
        ],
    }


def inspection(work: Work[CorrectionData]) -> JsonObject | None:
    marking = marking_of(work)
    if marking is None:
        return None
    shown, candidate = _record(work.data, marking), marking.candidate
    if candidate is None:
        return shown
    if "gold" in candidate:
        gold = sentence_of(candidate, decode_operations(candidate["gold"]))
        shown["gold"] = as_text(gold, candidate["text"])
    pairs = [(None, error) for error in marking.found] if marking.pairs is None else marking.pairs
    shown["errors"] = [
        (_in_words(found, candidate), _in_words(expected, candidate)) for expected, found in pairs
    ]
    return shown


def _in_words(error: Error | None, candidate: Candidate) -> str:
    if error is None:
        return ""
    words = " ".join(candidate["words"][word] for word in error.words)
    match error.kind:
        case "wrong":
            causes = f" ({', '.join(error.causes)})" if error.causes else ""
            return f"“{words}” becomes “{error.fix}”{causes}"
        case "extra":
            return f"“{words}” is deleted"
        case "missing":
            where = f"after “{words}”" if words else "at the start"
            return f"“{error.fix}” is added {where}"
        case "order":
            return f"“{words}” is reordered"
