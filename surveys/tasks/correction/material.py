"""An item's translations as the editor needs them: words, alignments and the gold standard."""

from collections.abc import Iterable, Sequence

import msgspec

from analysis.errors import InputError
from stimuli.aligning import load_aligner
from stimuli.aligning.run import Text
from stimuli.models import Translation
from surveys.plugins import Data, Material
from surveys.tasks.correction.operations import MOST_WORDS, Operation, Operations, Sentence

KIND = "correction"
MOST_TRANSLATIONS = 5


def offered(options: Data, material: Material) -> list[Data]:
    found = (
        list(material.passage.translations.all()) if options["all_translations"] else [material.translated]
    )
    candidates: dict[str, Data] = {}
    for candidate in (_candidate(material.passage.source, translation) for translation in found):
        candidates.setdefault(wording(candidate), candidate)  # nobody can choose between two copies
    if not 1 <= len(candidates) <= MOST_TRANSLATIONS:
        raise InputError(f"needs 1 to {MOST_TRANSLATIONS} translations, and has {len(candidates)}")
    return list(candidates.values())


def _candidate(source: str, translation: Translation) -> Data:
    sources = _words(Text.of(source, translation.source_words))
    words = _words(Text.of(translation.text, translation.words))
    if not (0 < len(sources) <= MOST_WORDS and 0 < len(words) <= MOST_WORDS):
        raise InputError(
            f"needs a source and a translation “{translation.system}” of 1 to {MOST_WORDS} words"
        )
    places = [{word: place for place, word in enumerate(side)} for side in (sources, words)]
    links = [[places[0][i], places[1][j]] for i, j in translation.alignments if i in sources and j in words]
    return {
        "system": translation.system,
        "text": translation.text.strip(),
        "source": list(sources.values()),
        "words": list(words.values()),
        "links": links,
    }


def _words(text: Text) -> dict[int, str]:
    return text.words(slice(0, len(text.text)))


def wording(candidate: Data) -> str:
    """What a gold standard is filed under, so that it never outlives a change of the words."""
    return " ".join(candidate["words"])


def sentence_of(candidate: Data, operations: Iterable[Operation] = ()) -> Sentence:
    return Sentence(len(candidate["source"]), candidate["words"], candidate["links"], operations)


def gold_of(candidate: Data, material: Material) -> list[Operation] | None:
    """No operations means that it is right. Raises ValueError if they are malformed."""
    for entry in material.gold.get(KIND, ()):
        if entry.get("words") == wording(candidate):
            try:
                return msgspec.convert(entry.get("operations", []), Operations)
            except msgspec.ValidationError as error:
                raise ValueError(str(error).replace("`", "")) from error
    return None


def with_gold(candidates: list[Data], material: Material, causes: Sequence[str]) -> list[Data]:
    for candidate in candidates if material.gold.get(KIND) else ():
        try:
            if (operations := gold_of(candidate, material)) is None:
                raise InputError(
                    f"has a gold standard, but none for the present words of “{candidate['system']}”"
                )
            sentence_of(candidate, operations).check_causes(causes)
        except ValueError as error:
            raise InputError(f"has a faulty gold standard for “{candidate['system']}”: {error}") from error
        candidate["gold"] = msgspec.json.encode(operations).decode()
    return candidates


def with_alignments(datas: list[Data]) -> list[Data]:
    """Proposes those that are missing, in one pass of the encoder."""

    def sides(candidate: Data) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(candidate["source"]), tuple(candidate["words"])

    wanted = (each for data in datas if data["propose"] for each in data["translations"] if not each["links"])
    if not (pairs := list(dict.fromkeys(map(sides, wanted)))):
        return datas
    try:
        found = load_aligner().align([(list(source), list(words)) for source, words in pairs])
    except InputError as error:
        remedy = "Or import alignments, or turn off the task's “Propose alignments”."
        raise InputError(f"Some translations to correct have no word alignments. {error} {remedy}") from error
    proposed = {pair: [list(link) for link in links or ()] for pair, links in zip(pairs, found, strict=True)}

    def aligned(each: Data) -> Data:
        return each if each["links"] else each | {"links": proposed[sides(each)]}

    return [
        data | {"translations": [*map(aligned, data["translations"])]} if data["propose"] else data
        for data in datas
    ]
