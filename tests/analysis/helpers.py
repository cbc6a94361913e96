import numpy as np

from analysis.report import Report
from surveys.results.datasets import load_dataset
from tests.studies import example, published
from tests.surveys.exporting.helpers import PILOT, as_csv, import_file

SCALE = {"kind": "scale", "text": "How much?", "options": ["None", "Little", "Some", "Much", "All"]}
CHECK = {"kind": "choice", "text": "Which?", "options": ["This", "That"], "answer_key": [1]}
BASE = """
    format: 1
    slug: small
    title: A small study
    consent: Please agree.
    stimuli: {passages: [{key: one, source: Uno, translations: [{system: mt, text: One}]}]}
"""


def block(key, questions, items="", **settings):
    stage = {"key": "page", "questions": [{"key": name, **rest} for name, rest in questions.items()]}
    rows = [{"key": item, "passage": "one", "item_set": item[0]} for item in items.split()]
    return {"key": key, "stages": [stage], **({"items": rows} if rows else {}), **settings}


def study_of(*blocks, conditions="left right", **settings):
    return published(
        BASE, blocks=list(blocks), conditions=[{"key": k} for k in conditions.split()], **settings
    )


def latin_square(**settings):
    """Two conditions over two sets of three items."""
    groups = [
        {"key": key, "runs": [{"block": "main", "condition": c, "item_set": s} for c, s in pairs]}
        for key, pairs in {
            "g1": [("left", "a"), ("right", "b")],
            "g2": [("right", "a"), ("left", "b")],
        }.items()
    ]
    return study_of(block("main", {"trust": SCALE}, "a1 a2 a3 b1 b2 b3"), groups=groups, **settings)


def answer(study, columns, rows, start=0):
    """Each row is a group, a status and its answers."""
    numbered = ([f"p{start + n:03}", *row] for n, row in enumerate(rows))
    import_file(study, as_csv(["participant", "group", "status", *columns.split()], *numbered))


def answer_at_random(study, columns, groups, each=12, seed=0):
    """Returns each group's ratings, with a row for each participant."""
    draw = np.random.default_rng(seed)
    size = len(columns.split())
    ratings = {g: draw.integers(1, 4, (each, size)) + draw.integers(0, 3, (each, 1)) for g in groups.split()}
    answer(study, columns, [[g, "complete", *row] for g, rows in ratings.items() for row in rows.tolist()])
    return ratings


def report_of(study, simulated=False):
    return Report(load_dataset(study, simulated))


def main_tests(study):
    return report_of(study).tests.query("sample == 'main'").reset_index(drop=True)


def pilot(**settings):
    study = example(**settings)
    import_file(study, PILOT)
    return study
