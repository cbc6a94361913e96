"""Made-up studies and tables. Each grows along several lines at once, as real ones do."""

import random
from pathlib import Path

from django.db.models import F, Value
from django.db.models.functions import Concat

from benchmarks.stimuli import garbled, sentence, write
from surveys.models import Participant, Study
from surveys.models.documents import as_document
from surveys.simulation.participants import store_simulated
from surveys.studyfile.loading import load

Part = dict[str, object]
OPTIONS = ["Never", "Seldom", "Sometimes", "Often", "Always"]
CONDITIONS = ["plain", "rough", "wrong"]
RATINGS = ["trust", "ease", "use"]
QUESTIONS_A_BLOCK = 10


def _asking(key: str, **more: object) -> Part:
    return {"key": key, "kind": "scale", "text": f"How often, as to {key}?", "scale": "often", **more}


def _questionnaire(number: int) -> Part:
    """Its second page follows up an answer to its first."""
    keys = [f"q{number}x{place}" for place in range(QUESTIONS_A_BLOCK)]
    follow_up = _asking(keys[-1], shown_if_question=keys[0], shown_if_answers=[4, 5])
    stages = [
        {"key": "first", "questions": [_asking(key) for key in keys[:-1]]},
        {"key": "second", "questions": [follow_up]},
    ]
    return {"key": f"b{number}", "stages": stages}


def _item(number: int) -> Part:
    wordings: list[Part] = [{"question": key, "text": f"And {key} of text {number}?"} for key in RATINGS]
    wordings.append({"question": "gist", "answer_key": [1 + number % 5]})
    wordings.append({"question": "gist", "condition": "wrong", "answer_key": [5 - number % 5]})
    variants = [{"condition": key, "translation": key} for key in CONDITIONS]
    return {"key": f"i{number}", "passage": f"p{number}", "variants": variants, "wordings": wordings}


def _passage(number: int, sentences: int = 1) -> Part:
    draw = random.Random(number)
    lines = [sentence(draw) + "." for _ in range(sentences)]
    translations = [
        {"system": key, "label": "good", "text": "\n".join(garbled(line, draw) for line in lines)}
        for key in CONDITIONS
    ]
    source = "\n".join(sentence(draw) + "." for _ in lines)
    return {
        "key": f"p{number}",
        "source": source,
        "reference": "\n".join(lines),
        "translations": translations,
    }


def _loaded(slug: str, **sections: object) -> Study:
    basics = {"format": 1, "slug": slug, "title": slug, "consent": "Do you agree?"}
    return load(as_document(basics | {"scales": [{"key": "often", "options": OPTIONS}]} | sections))


def scale_study(slug: str, *, blocks: int, items: int, groups: int, refill: bool = False) -> Study:
    """All its questions share one scale, and each item rewords some of them."""
    stage = {
        "key": "rate",
        "show_translation": True,
        "cues": [{"key": "tip", "kind": "note", "condition": "rough", "options": {"text": "Take care."}}],
        "questions": [*map(_asking, RATINGS), _asking("gist", role="comprehension", answer_key=[1])],
    }
    parts = [_questionnaire(number) for number in range(blocks)]
    parts.append({"key": "main", "stages": [stage], "items": [_item(number) for number in range(items)]})
    means = [
        {"key": f"mean{number}", "kind": "scale", "questions": [f"q{number}x{place}" for place in range(9)]}
        for number in range(blocks)
    ]
    runs = [[{"block": part["key"], "condition": key} for part in parts] for key in CONDITIONS]
    return _loaded(
        slug,
        refill=refill,
        target_per_group=1000,
        recruiter="prolific",
        conditions=[{"key": key} for key in CONDITIONS],
        blocks=parts,
        groups=[{"key": f"g{number}", "runs": runs[number % 3]} for number in range(groups)],
        scores=[{"key": "mean_trust", "kind": "mean", "question": "trust"}, *means],
        exclusion_rules=[{"key": "straight", "kind": "straight_lining"}],
        comparisons=[{"key": "by_group", "kind": "groups", "score": "mean_trust", "groups": ["g0", "g1"]}],
        curves=[{"key": "trusting", "before": "trust"}],
        label_rules=[{"label": "good", "question": "trust", "at_least": 3}],
        expectations=[{"kind": "effect", "score": "mean_trust", "group": "g1", "value": 0.5}],
        stimuli={"passages": [_passage(number) for number in range(items)]},
    )


def long_study(slug: str, sentences: int) -> Study:
    """Ten long passages, read sentence by sentence."""
    stage = {"key": "read", "show_source": True, "show_translation": True, "by_sentence": True}
    items = [{"key": f"i{number}", "passage": f"p{number}", "translation": "plain"} for number in range(10)]
    return _loaded(
        slug,
        blocks=[{"key": "main", "stages": [stage | {"questions": [_asking("trust")]}], "items": items}],
        stimuli={"passages": [_passage(number, sentences) for number in range(10)]},
    )


def recruit(study: Study, people: int) -> None:
    """Give the current version simulated people who pass for recruited ones."""
    study.refresh_from_db()
    version = study.current_version
    assert version
    store_simulated(study, version, people, seed=version.number)
    code = Concat(Value(f"v{version.number}-"), "code")
    for tally in study.tallies.filter(cohort=version.cohort):
        members = study.participants.filter(origin=Participant.Origin.SIMULATED, group=tally.group)
        tally.finished = F("finished") + members.filter(status=Participant.Status.COMPLETE).count()
        members.update(origin=Participant.Origin.LIVE, tally=tally, code=code, recruiter_id=code)
        tally.save()


def rated_table(path: Path, passages: int, systems: int, first: int = 0) -> Path:
    """One row for each of a translation's three raters, in documents of twenty passages."""
    draw, rows = random.Random(first), []
    for passage in range(first, first + passages):
        source, reference = sentence(draw), sentence(draw)
        for system in range(systems):
            texts = [passage, passage // 20, source, reference, f"system{system}", garbled(reference, draw)]
            quality = [draw.uniform(0, 90), draw.uniform(0, 90)]
            for rater in draw.sample(range(40), 3):
                rows.append([*texts, f"r{rater}", *(round(each + draw.uniform(0, 10)) for each in quality)])
    header = ["passage", "document", "source", "reference", "system", "translation", "rater"]
    return write(path, [*header, "fluency", "adequacy"], iter(rows))
