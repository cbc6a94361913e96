"""Times rehearsals of the trust survey, and the statistical tests behind them.

python -m benchmarks.rehearsal [--items 96 400] [--curves]

Times are CPU seconds.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from analysis.statistics.anova import anova_batch, repeated_anova_batch, welch_anova_batch
from analysis.statistics.means import paired_t_batch, welch_t_batch
from analysis.statistics.ranks.groups import friedman_batch, kruskal_wallis_batch
from analysis.statistics.ranks.pairs import mann_whitney_batch, wilcoxon_batch
from tests.rig.scratch import scratch_site
from tests.rig.timing import manage

STUDIES = 1000
# Each test, and how many samples it is given.
BATCHED = {
    "Welch t": (welch_t_batch, 2),
    "Paired t": (paired_t_batch, 2),
    "Mann-Whitney": (mann_whitney_batch, 2),
    "Wilcoxon": (wilcoxon_batch, 2),
    "ANOVA": (anova_batch, 3),
    "Welch ANOVA": (welch_anova_batch, 3),
    "Repeated ANOVA": (repeated_anova_batch, 3),
    "Kruskal-Wallis": (kruskal_wallis_batch, 3),
    "Friedman": (friedman_batch, 3),
}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def rehearsals() -> None:
    from analysis.rehearsal.assumptions import Settings
    from analysis.rehearsal.generator import Generator
    from analysis.rehearsal.power import rehearse
    from surveys.review.rehearsing import draft_design, simulate
    from surveys.simulation.participants import expectations
    from surveys.studyfile.loading import load, read_study_file
    from surveys.versions.plans import working_plan

    study = load(read_study_file("trust-survey"))
    generator = Generator(draft_design(study), working_plan(study), expectations(study))
    hundred = Settings(dict(zip((group.key for group in generator.design.groups), (34, 33, 33), strict=True)))
    print(f"1,000 rehearsals of 100 participants: {seconds(lambda: rehearse(generator, hundred)):.1f} s")
    print(f"Every power curve: {seconds(lambda: rehearse(generator, Settings())):.1f} s")
    for n in (1_000, 10_000):
        print(f"simulate -n {n}: {seconds(lambda n=n: simulate(study, n)):.1f} s")


def latin_square(items: int) -> dict[str, object]:
    """A study file in which four groups rate the items in four conditions, compared by a mixed model."""
    question = {"key": "trust", "kind": "scale", "text": "Trust?", "options": list("ABCDE")}
    block = {
        "key": "texts",
        "shuffle_items": True,
        "stages": [{"key": "read", "questions": [question]}],
        "items": [{"key": f"i{n}", "passage": "p", "item_set": f"s{n % 4}"} for n in range(items)],
    }
    groups = []
    for group in range(4):
        runs = [{"block": "texts", "condition": f"c{n}", "item_set": f"s{(group + n) % 4}"} for n in range(4)]
        groups.append({"key": f"g{group}", "runs": runs})
    passage = {"key": "p", "reference": "A text.", "translations": [{"system": "s", "text": "One text."}]}
    return {
        "format": 1,
        "slug": f"latin-{items}",
        "title": "Latin square",
        "consent": "Please agree.",
        "conditions": [{"key": f"c{n}"} for n in range(4)],
        "blocks": [block],
        "groups": groups,
        "comparisons": [{"key": "main", "kind": "conditions", "score": "trust", "test": "mixed"}],
        "stimuli": {"passages": [passage]},
    }


def mixed_rehearsal(folder: Path, items: int, curves: bool) -> None:
    """The goal is 400 MB for 96 items."""
    study = folder / "latin.yaml"
    study.write_text(json.dumps(latin_square(items)))
    manage("load_study", study)
    size = [] if curves else ["-n", 25]
    _, cpu, peak = manage("power", f"latin-{items}", "--effect", "trust:c0=0.1", "--dropout", 10, *size)
    work = "every curve" if curves else "1,000 rehearsals of 100 participants"
    print(f"Mixed model, {items} items by 4 conditions, {work}: {cpu:.1f} s, {peak:.0f} MB")


def tests() -> None:
    """Three samples of 50 ratings: alone, in a batch, and in a batch where a tenth are missing."""
    random = np.random.default_rng(0)
    full = random.integers(1, 6, (3, STUDIES, 50)).astype(float)
    gappy = np.where(random.random(full.shape) < 0.1, np.nan, full)
    print(f"{'µs a test':16}{'alone':>8}{'batch':>8}{'gaps':>8}")
    for name, (test, count) in BATCHED.items():
        one, whole, with_gaps = (
            partial(test, list(samples[:count]), 0.05) for samples in (full[:, :1], full, gappy)
        )
        one()
        times = seconds(one, 100), seconds(whole, 3) / STUDIES, seconds(with_gaps, 3) / STUDIES
        print(f"{name:16}" + "".join(f"{each * 1e6:8.1f}" for each in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, nargs="+", default=[96], help="for the mixed model's rehearsal")
    parser.add_argument("--curves", action="store_true", help="trace its curves")
    options = parser.parse_args()
    with scratch_site(load_django=True) as folder:
        # A child's peak memory starts at its parent's, so these come before this process grows.
        for items in options.items:
            mixed_rehearsal(folder, items, options.curves)
        rehearsals()
    tests()


if __name__ == "__main__":
    main()
