"""Storing a quality estimate with each translation of a collection."""

from itertools import chain
from statistics import fmean

from django.db import transaction
from tqdm import tqdm

from analysis.batching import batches
from analysis.errors import InputError
from analysis.wording import counted
from stimuli.models import Collection, Passage, Translation
from stimuli.neural import require_models
from stimuli.neural.segments import paired_sentences
from stimuli.quality import Estimator, Pair
from stimuli.quality.loading import load_estimator
from stimuli.quality.scale import ScoreScale
from stimuli.segments.composing import follow_parts, locked_root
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
        scored = sum(_estimate(collection, estimator, batch, bar) for batch in batches(ids))
    notes = ""
    if without_source := translations.count() - len(ids):
        notes += f" Left out, with no source: {without_source:,}."
    if too_long := len(ids) - scored:
        notes += f" Left out, as too long for the model: {too_long:,}."
    return f"Estimated the quality of {counted(scored, 'translation')}.{notes}\nqe: {estimator.identity}"


def _estimate(collection: Collection, estimator: Estimator, ids: list[int], bar: tqdm) -> int:
    """Scores and stores these translations, and returns how many got a score."""
    rows, texts = Translation.objects.filter(pk__in=ids), ["passage__source", "text"]
    sentences: dict[Pair, list[Pair]] = {}
    for source, text in read_rows(rows, texts):
        parts = paired_sentences(source, text)
        sentences[source, text] = [(source[in_source], text[in_text]) for in_source, in_text in parts]
    distinct = set(chain.from_iterable(sentences.values()))
    pairs = sorted((source, text) for source, text in distinct if text.strip())
    bar.total += len(pairs) - len(ids)  # it began with one sentence for each translation
    known = dict(zip(pairs, estimator.score(pairs, bar.update), strict=True))
    changed, scored = [], 0
    passages = list(Passage.objects.filter(translations__in=ids).distinct().only("pk"))
    with transaction.atomic():
        locked_root(collection)
        for source, text, scores, settings, by_sentence, pk in read_rows(rows, [*texts, *FIELDS, "id"]):
            for stored in (scores, settings, by_sentence):
                stored.pop(NAME, None)  # so that no earlier model's score stays among this one's
            # A text that was edited meanwhile is not among `sentences`, and gets no score.
            estimates = _scores(sentences.get((source, text), []), known)
            if estimates:
                scored += 1
                scores[NAME], settings[NAME] = round(fmean(estimates), 2), estimator.identity
                if len(estimates) > 1:
                    by_sentence[NAME] = estimates
            changed.append((scores, settings, by_sentence, pk))
        update_rows(Translation, FIELDS, changed)
        follow_parts(collection, only=passages)
    return scored


def _scores(pairs: list[Pair], known: dict[Pair, float | None]) -> list[float]:
    """Return each sentence's score, or no scores if one is too long. An empty translation gets 0."""
    scores = []
    for pair in pairs:
        score = known.get(pair, 0.0)
        if score is None:
            return []
        scores.append(round(score, 2))
    return scores
