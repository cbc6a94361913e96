"""Sets the power that a rehearsal's quick test gives beside that of the model, fitted to every study.

python -m benchmarks.quick_test [--studies 400] [--case NAME ...]

The model's studies get their passages' and people's effects on the leanings behind each answer, so they owe
nothing to the quick test's arithmetic.
"""

import argparse
import json
from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.data.scores import Scorer
from analysis.rehearsal.assumptions import Assumption, Settings
from analysis.rehearsal.calibration import calibrate
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.people import Chance, People
from analysis.rehearsal.pool import pool_chance
from analysis.rehearsal.power import rehearse
from analysis.results.comparisons import prepare
from tests.rig.scratch import scratch_site

SLOPE = 0.5


class Answer(NamedTuple):
    question: dict[str, object]
    # The noise in one answer and the threshold of a right one, on the scale of the leanings.
    noise: float
    threshold: float = 0


SLIDER = Answer({"kind": "slider", "minimum": 0, "maximum": 100}, 0.71)
RATING = Answer({"kind": "scale", "options": list("ABCDE")}, 0.76)
QUIZ = Answer({"kind": "choice", "options": ["A", "B"], "answer_key": [1]}, 1.3, 0.674)


class Case(NamedTuple):
    answer: Answer
    conditions: int
    is_within: bool
    passages: int
    per_group: int
    d: float


CASES = {
    "linear-within": Case(SLIDER, 2, True, 12, 15, 0.5),
    "linear-between": Case(SLIDER, 2, False, 12, 40, 0.7),
    "linear-four-levels": Case(SLIDER, 4, True, 16, 6, 0.5),
    "ordinal-within": Case(RATING, 2, True, 12, 15, 0.5),
    "logistic-between": Case(QUIZ, 2, False, 16, 30, -0.9),
}


def study_file(name: str, case: Case) -> dict[str, object]:
    """A Latin square, or a group for each condition."""
    count = case.conditions
    block = {
        "key": "texts",
        "stages": [
            {"key": "read", "questions": [{"key": "answer", "text": "Well?", **case.answer.question}]}
        ],
        "items": [
            {"key": f"i{n}", "passage": f"p{n}", "item_set": f"s{n % count}"} for n in range(case.passages)
        ],
    }
    groups = []
    for group in range(count):
        conditions = [(group + n * case.is_within) % count for n in range(count)]
        runs = [
            {"block": "texts", "condition": f"c{c}", "item_set": f"s{n}"} for n, c in enumerate(conditions)
        ]
        groups.append({"key": f"g{group}", "runs": runs})
    texts = {"reference": "A text.", "translations": [{"system": "s", "text": "One text."}]}
    score = (
        {"kind": "correct", "questions": ["answer"]}
        if case.answer is QUIZ
        else {"kind": "mean", "question": "answer"}
    )
    return {
        "format": 1,
        "slug": name,
        "title": name,
        "consent": "Please agree.",
        "conditions": [{"key": f"c{n}"} for n in range(count)],
        "blocks": [block],
        "groups": groups,
        "scores": [{"key": "score", **score}],
        "comparisons": [{"key": "main", "kind": "conditions", "score": "score"}],
        "stimuli": {"passages": [{"key": f"p{n}", **texts} for n in range(case.passages)]},
    }


def fitted_power(generator: Generator, case: Case, studies: int) -> float:
    design, random = generator.design, np.random.default_rng(0)
    shifts = calibrate(generator, pool_chance(design, 1))
    sd = case.answer.noise * SLOPE / sqrt(2)
    # More spread in the leanings would bring a share right nearer to a half, so its distance is stretched.
    stretch = sqrt(1 + sd**2 * (1 + case.is_within)) if case.answer is QUIZ else 1
    hits = 0
    for study in range(studies):
        by_passage, frames = random.normal(0, sd, (case.conditions, case.passages)), []
        for number, group in enumerate(design.groups):
            by_person = random.normal(0, sd * case.is_within, (case.conditions, case.per_group))
            moved = {}
            for page, question in design.questions(group):
                condition, passage = int(page.condition[1:]), int(page.item[1:])
                usual = shifts.get(group.key, {}).get(question.name, 0) + case.answer.threshold
                own = by_passage[condition, passage] + by_person[condition]
                moved[question.name] = usual * stretch - case.answer.threshold + own
            people = People(Chance(case.per_group, [study, number]), generator.assumptions, group.key)
            frames.append(generator.sample(group, people, moved).frame())
        scorer = Scorer(pd.concat(frames, ignore_index=True), {1: design}, generator.plan)
        fit = (prepared := prepare(scorer, generator.plan.comparisons[0])).fit(np.arange(scorer.size))
        hits += fit.result(prepared.contrasts[0]).p < 0.05
    return hits / studies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--studies", type=int, default=400, help="how many the model is fitted to")
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    with scratch_site(load_django=True) as folder:
        from surveys.review.rehearsing import draft_design
        from surveys.studyfile.loading import load, read_study_file
        from surveys.versions.plans import working_plan

        for name in options.case:
            case, path = CASES[name], folder / f"{name}.yaml"
            path.write_text(json.dumps(study_file(name, case)))
            study = load(read_study_file(str(path)))
            expected = [
                Assumption("effect", case.d, "score", condition="c0"),
                Assumption("passage_spread", 0),
            ]
            generator = Generator(draft_design(study), working_plan(study), expected)
            sizes = {group.key: case.per_group for group in generator.design.groups}
            curve = rehearse(generator, Settings(sizes, rehearsals=4000)).curves[0]
            fitted = fitted_power(generator, case, options.studies)
            margin = 1.96 * sqrt(fitted * (1 - fitted) / options.studies)
            print(f"{name}, {curve.truth.result.test}: quick {curve.points[0].power:.0%}, ", end="")
            print(f"fitted {fitted:.0%} ± {100 * margin:.0f}", flush=True)


if __name__ == "__main__":
    main()
