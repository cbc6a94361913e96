"""BLEU, chrF and TER through sacreBLEU. Worker processes import this, so it needs no Django.

sacreBLEU's public calls would count every segment twice, once alone and once for its system. Its own
significance tests reuse the counts through the same methods as here, and tests compare with the public calls.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from analysis.errors import InputError

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

METRICS = ("bleu", "chrf", "ter")
TOKENIZERS = ("13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none")
# Languages written without spaces, where the usual tokeniser would see a sentence as one word.
UNSPACED = {"zh": "zh", "ja": "char", "th": "char", "km": "char", "lo": "char", "my": "char"}
Counts = list[float]


@dataclass(frozen=True)
class MetricSettings:
    tokenize: str
    asian: bool

    @classmethod
    def for_language(cls, language: str, tokenize: str = "") -> "MetricSettings":
        if tokenize and tokenize not in TOKENIZERS:
            raise InputError(f"“{tokenize}” is not a tokeniser. Choose from {', '.join(TOKENIZERS)}.")
        code = language.partition("-")[0].lower()
        return cls(tokenize or UNSPACED.get(code, "13a"), code in ("zh", "ja"))


@cache
def scorers(settings: MetricSettings, *, segment: bool) -> list["Metric"]:
    """A scorer for each of METRICS, set up for single segments or for whole systems."""
    from sacrebleu.metrics import BLEU, CHRF

    from stimuli.scoring.ter import QuickTER

    try:
        bleu = BLEU(tokenize=settings.tokenize, effective_order=segment, force=True)
    except RuntimeError as error:
        extra = settings.tokenize[:2]
        raise InputError(f"This tokeniser needs: pip install 'sacrebleu[{extra}]'") from error
    return [bleu, CHRF(), QuickTER(normalized=settings.asian, asian_support=settings.asian)]


@cache
def signatures(settings: MetricSettings, references: int, *, segment: bool) -> dict[str, str]:
    """sacreBLEU's signature for each metric. `references` is their number, or -1 where it varies."""
    found = {}
    for name, scorer in zip(METRICS, scorers(settings, segment=segment), strict=True):
        scorer.num_refs = references
        found[name] = str(scorer.get_signature())
    return found


def count_passage(
    settings: MetricSettings, references: Sequence[str], texts: Sequence[str]
) -> list[list[Counts]]:
    """For each text, each metric's counts. References are prepared once, and equal texts counted once."""
    counts: dict[str, list[Counts]] = {text: [] for text in texts}
    for scorer in scorers(settings, segment=True):
        prepared = scorer._extract_reference_info([_prepared(scorer, each) for each in references])
        for text, found in counts.items():
            found.append(scorer._compute_segment_statistics(_prepared(scorer, text), prepared))
    return [counts[text] for text in texts]


def count_passages(
    passages: Sequence[tuple[MetricSettings, list[str], list[str]]],
) -> list[list[list[Counts]]]:
    return [count_passage(*passage) for passage in passages]


def _prepared(scorer: "Metric", text: str) -> str:
    return scorer._preprocess_segment(text.replace("\n", " "))


def scores_from(settings: MetricSettings, counts: Sequence[Counts], *, segment: bool) -> dict[str, float]:
    pairs = zip(METRICS, scorers(settings, segment=segment), counts, strict=True)
    return {name: float(scorer._compute_score_from_stats(each).score) for name, scorer, each in pairs}
