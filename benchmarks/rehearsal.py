"""Times rehearsals of the trust survey, and the statistics behind them against the libraries' own calls.

python -m benchmarks.rehearsal

Times are CPU seconds. The mixed model is also fitted by lmerTest where R has it.
"""

import shutil
import subprocess
import time
from collections.abc import Callable

import numpy as np
from scipy import stats

from analysis import statistics as st
from tests.rig.scratch import scratch_site

LMER = """d <- read.table(file("stdin"), col.names = c("y", "c", "p", "i"))
suppressMessages(library(lmerTest))
cat(system.time(summary(lmer(y ~ c + (1 | p) + (1 | i), d)))[["user.self"]])"""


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


def tests() -> None:
    random = np.random.default_rng(0)
    a, b = random.integers(1, 6, (2, 50)).astype(float)
    ours = seconds(lambda: st.welch_t(a, b).p, 5000)
    theirs = seconds(lambda: stats.ttest_ind(a, b, equal_var=False).pvalue, 1000)
    print(f"Welch t-test: {ours * 1e6:.0f} µs, {theirs / ours:.0f} times as fast as SciPy's")
    for people in (1_000, 10_000):
        person, item = np.divmod(np.arange(people * 28), 28)
        y = random.normal(size=people)[person] + random.normal(size=28)[item] + random.normal(size=len(item))
        trials = y, (person + item) % 2, person, item
        st.mixed_model(*trials)
        ours = seconds(lambda trials=trials: st.mixed_model(*trials), 3)
        print(f"Mixed model, {people:,} participants by 28 items: {ours:.3f} s{against_lmer(trials, ours)}")


def against_lmer(trials: tuple[np.ndarray, ...], ours: float) -> str:
    if not shutil.which("Rscript"):
        return ""
    table = "\n".join(" ".join(map(str, row)) for row in np.transpose(trials).tolist())
    done = subprocess.run(["Rscript", "-e", LMER], input=table + "\n", text=True, capture_output=True)
    return "" if done.returncode else f", {float(done.stdout) / ours:.0f} times as fast as lmerTest"


if __name__ == "__main__":
    with scratch_site(load_django=True):
        rehearsals()
    tests()
