"""Storing a quality estimate with each translation of a collection."""

from statistics import fmean

from django.db import transaction
from tqdm import tqdm

from analysis.batching import batches
from analysis.errors import InputError
from analysis.wording import counted
from stimuli.models import Collection, Translation
from stimuli.neural import require_models
from stimuli.neural.segments import paired_sentences
from stimuli.quality import Estimator, Pair
from stimuli.quality.loading import load_estimator
from stimuli.quality.scale import ScoreScale
from workspace.bulk import read_rows, update_rows
from workspace.progress import progress_bar

NAME = "qe"
FIELDS = ["scores", "score_settings", "segment_scores"]


def estimate_collection(collection: Collection, model: str, scale: ScoreScale | None = None) -> str:
    """Saves each batch as it is scored, with the model's identity. Returns a message for the user."""
    require_models()
    translations = Translation.objects.filter(passage__collection=collection)
    ids = list(translations.exclude(passage__source="").values_list("id", flat=True))
    if not ids:
        raise InputError(f"“{collection}” has no translation with a source to estimate its quality from.")
    estimator = load_estimator(model, scale)
    with progress_bar("sentences", total=len(ids), logged_as="Estimating") as bar:
        scored = sum(_estimate(estimator, batch, bar) for batch in batches(ids))
    left = {"with no source": translations.count() - len(ids), "as too long for the model": len(ids) - scored}
    notes = "".join(f" Left out, {why}: {count:,}." for why, count in left.items() if count)
    return f"Estimated the quality of {counted(scored, 'translation')}.{notes}\nqe: {estimator.identity}"


def _estimate(estimator: Estimator, ids: list[int], bar: tqdm) -> int:
    """Scores and stores these translations, and returns how many got a score."""
    rows, texts = Translation.objects.filter(pk__in=ids), ["passage__source", "text"]
    sentences = {
        (source, text): [(source[first], text[second]) for first, second in paired_sentences(source, text)]
        for source, text in read_rows(rows, texts)
    }
    pairs = sorted({pair for each in sentences.values() for pair in each if pair[1].strip()})
    bar.total += len(pairs) - len(ids)  # it began with one sentence for each translation
    known = dict(zip(pairs, estimator.score(pairs, bar.update), strict=True))
    changed = []
    with transaction.atomic():
        for source, text, *stored, pk in read_rows(rows, [*texts, *FIELDS, "id"]):
            for field in stored:
                field.pop(NAME, None)  # so that no earlier model's score stays among this one's
            if each := _scores(sentences.get((source, text), []), known):  # none if it was edited meanwhile
                scores, settings, by_sentence = stored
                scores[NAME], settings[NAME] = round(fmean(each), 2), estimator.identity
                if len(each) > 1:
                    by_sentence[NAME] = each
            changed.append((*stored, pk))
        update_rows(Translation, FIELDS, changed)
    return sum(NAME in scores for scores, *_ in changed)


def _scores(pairs: list[Pair], known: dict[Pair, float | None]) -> list[float]:
    """Each sentence's score, or no scores if one is too long. An empty translation gets 0."""
    scores = [round(score, 2) for pair in pairs if (score := known.get(pair, 0.0)) is not None]
    return scores if len(scores) == len(pairs) else []
