"""An item's translations as the editor needs them: words, alignments and the gold standard."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from analysis.errors import InputError
from stimuli.aligning import load_aligner
from stimuli.aligning.run import WordedText
from stimuli.models import Translation
from stimuli.neural import require_models
from surveys.plugins import JsonObject, Material
from surveys.tasks.correction.data import Candidate, CorrectionData, CorrectionOptions
from surveys.tasks.correction.operations import MOST_WORDS, Operation, Operations, Sentence
from surveys.tasks.correction.spacing import gaps_in

KIND = "correction"
MOST_TRANSLATIONS = 5
# The words of a source and of its translation.
WordLists = tuple[tuple[str, ...], tuple[str, ...]]


def offered(options: CorrectionOptions, material: Material) -> list[Candidate]:
    if options["all_translations"]:
        translations = list(material.passage.translations.all())
    else:
        translations = [material.translated]
    candidates: dict[str, Candidate] = {}
    for translation in translations:
        candidate = _candidate(material.passage.source, translation)
        candidates.setdefault(wording(candidate), candidate)  # nobody can choose between two copies
    if not 1 <= len(candidates) <= MOST_TRANSLATIONS:
        raise InputError(f"needs 1 to {MOST_TRANSLATIONS} translations, and has {len(candidates)}")
    return list(candidates.values())


def _candidate(source: str, translation: Translation) -> Candidate:
    sources = _words(WordedText.of(source, translation.source_words))
    words = _words(WordedText.of(translation.text, translation.words))
    if not (0 < len(sources) <= MOST_WORDS and 0 < len(words) <= MOST_WORDS):
        raise InputError(
            f"needs a source and a translation “{translation.system}” of 1 to {MOST_WORDS} words"
        )
    # Stored alignments also count empty words, which the editor leaves out.
    source_places = {number: place for place, number in enumerate(sources)}
    word_places = {number: place for place, number in enumerate(words)}
    links = [
        [source_places[i], word_places[j]] for i, j in translation.alignments if i in sources and j in words
    ]
    return {
        "system": translation.system,
        "text": translation.text.strip(),
        "source": list(sources.values()),
        "words": list(words.values()),
        "links": links,
    }


def _words(text: WordedText) -> dict[int, str]:
    return text.words(slice(0, len(text.text)))


def wording(candidate: Candidate) -> str:
    """Return the text that the translation's gold standard is filed under."""
    return " ".join(candidate["words"])


def sentence_of(candidate: Candidate, operations: Iterable[Operation] = ()) -> Sentence:
    return Sentence(len(candidate["source"]), candidate["words"], candidate["links"], operations)


def for_editor(candidate: Candidate) -> JsonObject:
    """Return what the editor's script needs, which leaves out the system and the gold standard."""
    words, gaps = candidate["words"], gaps_in(candidate["text"], candidate["words"])
    return {"source": candidate["source"], "words": words, "gaps": gaps, "links": candidate["links"]}


def gold_of(candidate: Candidate, material: Material) -> list[Operation] | None:
    """Return its gold standard's operations, or None if it has none. Malformed ones raise ValueError."""
    for entry in material.gold.get(KIND, ()):
        if entry.get("words") == wording(candidate):
            try:
                return msgspec.convert(entry.get("operations", []), Operations)
            except msgspec.ValidationError as error:
                raise ValueError(str(error).replace("`", "")) from error
    return None


def with_gold(candidates: list[Candidate], material: Material, causes: Sequence[str]) -> list[Candidate]:
    """Give each candidate its "gold", if the item has a gold standard."""
    if not material.gold.get(KIND):
        return candidates
    for candidate in candidates:
        try:
            operations = gold_of(candidate, material)
            if operations is None:
                raise InputError(
                    f"has a gold standard, but none for the present words of “{candidate['system']}”"
                )
            sentence_of(candidate, operations).check_causes(causes)
        except ValueError as error:
            raise InputError(f"has a faulty gold standard for “{candidate['system']}”: {error}") from error
        candidate["gold"] = msgspec.json.encode(operations).decode()
    return candidates


def check_aligner(datas: list[CorrectionData]) -> None:
    if _unaligned(datas):
        with _explaining():
            require_models()


def _unaligned(datas: list[CorrectionData]) -> list[WordLists]:
    candidates = (each for data in datas if data["propose"] for each in data["translations"])
    return list(dict.fromkeys(_word_lists(each) for each in candidates if not each["links"]))


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        remedy = "Or import alignments, or turn off the task's “Propose alignments”."
        raise InputError(f"Some translations to correct have no word alignments. {error} {remedy}") from error


def with_alignments(datas: list[CorrectionData]) -> list[CorrectionData]:
    """Return the data with proposals for the missing alignments, made in one pass of the encoder."""
    unaligned = _unaligned(datas)
    if not unaligned:
        return datas
    proposed = _proposed_links(unaligned)

    def aligned(candidate: Candidate) -> Candidate:
        if candidate["links"]:
            return candidate
        return {**candidate, "links": proposed[_word_lists(candidate)]}

    def completed(data: CorrectionData) -> CorrectionData:
        if not data["propose"]:
            return data
        return {**data, "translations": [aligned(each) for each in data["translations"]]}

    return [completed(data) for data in datas]


def _word_lists(candidate: Candidate) -> WordLists:
    return tuple(candidate["source"]), tuple(candidate["words"])


def _proposed_links(pairs: list[WordLists]) -> dict[WordLists, list[list[int]]]:
    with _explaining():
        found = load_aligner().align([(list(source), list(words)) for source, words in pairs])
    return {pair: [list(link) for link in links or ()] for pair, links in zip(pairs, found, strict=True)}
