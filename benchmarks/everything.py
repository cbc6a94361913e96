"""CPU time of the commands and admin views, on a usual input and on ten times that.

python -m benchmarks.everything [participants items logs segments sentences] [--times 1] [--profile NAME]
"""

import argparse
import cProfile
import io
import os
import pstats
import re
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import resolve

from benchmarks.data import write_responses
from benchmarks.finding import generate
from tests.rig import print_table
from tests.rig.scratch import scratch_site

USUAL = {"participants": 1000, "items": 60, "logs": 20, "segments": 2000, "sentences": 20}
MEMORY_PAIRS = 1000
# Rows that stay under this many seconds are shown as one.
QUICK = 0.1
LINK = re.compile(r'<(?:a|img)\s[^>]*?(?:href|src)="([^"#]+)')


class Round:
    """One input at one size. Each method named in USUAL builds it and times what is done with it."""

    def __init__(self, folder: Path, size: int, profiled: str | None) -> None:
        self.folder, self.size, self.profiled = folder, size, profiled
        self.seconds: dict[str, float] = {}

    def timed(self, name: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = _cpu_seconds()
        if name == self.profiled:
            result = (profile := cProfile.Profile()).runcall(work, *arguments, **options)
            pstats.Stats(profile).sort_stats("cumulative").print_stats(45)
        else:
            result = work(*arguments, **options)
        self.seconds[name] = _cpu_seconds() - start
        return result

    def run(self, *commands: str) -> None:
        for name, *words in map(shlex.split, commands):
            arguments = [word.replace("~", str(self.folder)) for word in words]
            self.timed(name, call_command, name, *arguments, stdout=io.StringIO(), stderr=io.StringIO())

    def browse(self, start: str, within: str) -> None:
        """Follows the links whose path matches `within`, and times the first address of each view."""
        from django.contrib.auth.models import User

        client, queue, seen = Client(headers={"host": "localhost"}), [start], set()
        client.force_login(User.objects.create_superuser("benchmark"))
        for url in queue:
            if (name := resolve(urlsplit(url).path).url_name) not in seen:
                seen.add(name)
                page = self.timed(str(name), _fetch, client, url)
                links = (urljoin(url, unescape(link)) for link in LINK.findall(page))
                queue += [link for link in links if re.match(within, link)]

    def study(self, slug: str, simulated: str = "") -> None:
        from surveys.models import Study

        self.run(
            f"dump_study {slug}",
            f"export {slug} --out ~/bundle {simulated}",
            f"analyze {slug} --out ~/results {simulated}",
        )
        self.browse(f"/admin/surveys/study/{Study.objects.get(slug=slug).pk}/", "/admin/(?!stimuli)")

    def collection(self, size: int) -> None:
        generate(self.folder / "segments.csv", size, 5)
        self.run("import_stimuli ~/segments.csv --collection bank", "label_stimuli bank")

    def participants(self) -> None:
        write_responses(self.folder / "responses.csv", self.size)
        self.run(
            "load_study trust-survey --publish",
            "import_responses trust-survey ~/responses.csv",
            f"simulate trust-survey -n {self.size}",
            f"power trust-survey -n {self.size // 10 + 10}",
        )
        self.study("trust-survey")

    def items(self) -> None:
        from surveys.models import Study
        from surveys.review.publishing import publish

        self.collection(self.size)
        self.run("check_stimuli bank --slug check")
        self.timed("publishing", publish, Study.objects.get(slug="check"))
        self.run(f"simulate check -n {self.size // 4}", "confirm_labels check")
        self.study("check", "--simulated")

    def logs(self) -> None:
        self.run("load_study post-editing --publish", f"simulate post-editing -n {self.size}")
        self.study("post-editing", "--simulated")

    def segments(self) -> None:
        from stimuli.models import Collection

        self.collection(self.size)
        some = f"--first {min(self.size // 50, 600)}"
        self.run(
            "score_stimuli bank",
            "export_stimuli bank --out ~/out.csv",
            "find_stimuli bank --match good misleading",
            f"extend_stimuli bank {some}",
            "join_stimuli bank 0 1 --system 'system 0'",
            "load_study stimulus-check",
            f"send_stimuli bank {some} --study stimulus-check --block alone",
        )
        home = f"/admin/stimuli/collection/{Collection.objects.get(name='bank').pk}/"
        self.browse(f"{home}change/", home)

    def sentences(self) -> None:
        generate(self.folder / "segments.csv", self.size, 1)
        generate(self.folder / "memory.csv", MEMORY_PAIRS, 1)
        self.run(
            "import_stimuli ~/segments.csv --collection bank",
            "import_stimuli ~/memory.csv --collection memory",
            "suggest_stimuli bank --memory memory",
            "simulate_typing ~/segments.csv --memory ~/memory.csv",
        )


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _fetch(client: Client, url: str) -> str:
    reply = client.get(url, follow=True)
    assert reply.status_code == 200, f"{url} answered {reply.status_code}."
    body = reply.getvalue()
    return body.decode() if "html" in reply["Content-Type"] else ""


def measure(kind: str, size: int, profiled: str | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, transaction.atomic():
        getattr(one := Round(Path(folder), size, profiled), kind)()
        transaction.set_rollback(True)
    return one.seconds


def compared(usual: dict[str, float], tenfold: dict[str, float]) -> Iterator[list[str]]:
    names = sorted(usual.keys() & tenfold.keys(), key=lambda name: -tenfold[name])
    pairs = {name: (usual[name], tenfold[name]) for name in names}
    if quick := [pairs.pop(name) for name in names if tenfold[name] < QUICK]:
        pairs[f"the slowest of {len(quick)} others"] = max(quick, key=lambda pair: pair[1])
    for name, (small, large) in pairs.items():
        yield [name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(USUAL))
    parser.add_argument("--times", type=int, default=1, help="multiplies both sizes")
    parser.add_argument("--profile", help="a row's name, to profile at the larger size")
    options = parser.parse_args()
    rows = []
    with scratch_site(load_django=True):
        for kind in options.kinds:
            size = USUAL[kind] * options.times
            measure(kind, USUAL[kind] // 4)  # Loads the libraries and templates.
            usual, tenfold = measure(kind, size), measure(kind, 10 * size, options.profile)
            rows += [[f"{size:,} {kind}", *row] for row in compared(usual, tenfold)]
    print_table(["Usual input", "Command or view", "CPU seconds", "At ten times", "Ratio"], rows)


if __name__ == "__main__":
    main()
