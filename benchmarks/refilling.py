"""A newcomer's wait at a full post-editing study, with and without refilling, on a real server.

python -m benchmarks.refilling [--people 25]

The participants are simulated, and post-edit paragraphs of about 65 words. The studies are asked in turn.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable

from benchmarks.measures import lengthen
from tests.rig import ROOT, print_table
from tests.rig.crowd import ask
from tests.rig.processes import Service, free_port
from tests.rig.scratch import scratch_site

ROUNDS = 300
LONGEST_WAIT_SECONDS = 120
FULL = "This study is full"
SLUGS = {"Not refilling": "plain", "Refilling": "refilling", "Another study": "trust-survey"}


def fill_study(slug: str, people: int, refill: bool) -> None:
    """Simulated finishers, relabelled as live ones in this scratch database, take every place."""
    from django.db.models import F

    from surveys.records.tallies import give_places
    from surveys.review.publishing import publish
    from surveys.review.rehearsing import simulate
    from surveys.studyfile.loading import load, read_study_file

    document = read_study_file("post-editing")
    lengthen(document["stimuli"]["passages"])
    study = load({**document, "slug": slug, "refill": refill, "exclusion_rules": []})
    publish(study)
    simulate(study, people)
    study.participants.update(origin="live")
    give_places(study, study.participants.filter(status="complete"))
    study.tallies.update(target=F("finished"))


def timed(port: int, until: Callable[[int], bool]) -> dict[str, list[float]]:
    """Return each study link's times in milliseconds. `until` is told how many rounds are done."""
    times: dict[str, list[float]] = {name: [] for name in SLUGS}
    rounds, deadline = 0, time.monotonic() + LONGEST_WAIT_SECONDS
    while not until(rounds):
        # The first request after a pause is the slowest.
        for name, slug in random.sample(list(SLUGS.items()), len(SLUGS)):
            start = time.perf_counter()
            status = ask(port, f"/s/{slug}/").status
            times[name].append(1000 * (time.perf_counter() - start))
            if status >= 400 or time.monotonic() > deadline:
                sys.exit(f"{name}: the server gave status {status}, or its worker counted nothing.")
        rounds += 1
        time.sleep(0.01)
    return times


def measure(port: int) -> None:
    from surveys.models import Participant, Summary
    from surveys.recruiting.classifying import exclude_by_hand

    phases = {"Before the first count": timed(port, lambda rounds: rounds > 0 and Summary.objects.exists())}
    phases["Full"] = timed(port, lambda rounds: rounds == ROUNDS)
    finisher = Participant.objects.filter(study__slug="refilling", status="complete")[0]
    start = time.perf_counter()
    exclude_by_hand(finisher, "To free a place", None)
    phases["Counting an exclusion"] = timed(port, lambda _: FULL not in ask(port, "/s/refilling/").html)
    seconds = time.perf_counter() - start
    phases["One place to refill"] = timed(port, lambda rounds: rounds == ROUNDS)
    print("Milliseconds for the study link: the median, and the slowest")
    print_table(
        ["While", *SLUGS],
        (
            [phase, *(f"{statistics.median(each):.1f}, {max(each):.0f}" for each in times.values())]
            for phase, times in phases.items()
        ),
    )
    print(f"The place was free {seconds:.1f} s after the exclusion.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=25)
    parser.add_argument("--port", type=int, default=free_port())
    options = parser.parse_args()
    with scratch_site(load_django=True) as folder:
        from surveys.review.publishing import publish
        from surveys.studyfile.loading import load, read_study_file

        publish(load(read_study_file("trust-survey")))
        fill_study("plain", options.people, refill=False)
        fill_study("refilling", options.people, refill=True)
        command = [sys.executable, ROOT / "manage.py", "serve", "--port", options.port]
        with Service(command, options.port, folder / "server.log"):
            measure(options.port)


if __name__ == "__main__":
    main()
