"""One worker's memory, with people under way on every version of a very large study. The study is made up.

python -m benchmarks.memory [--items 2000] [--conditions 24] [--versions 10]
"""

import argparse
import hashlib
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from analysis.caching import MEGABYTE, bytes_held
from analysis.spec.design import Column, Design, Group, Level, Option, Page, Question, Run, Stimulus, Text
from analysis.spec.packing import pack, read_design
from tests.rig import print_table
from tests.rig.crowd import ask, fill_in
from tests.rig.processes import Service
from tests.rig.services import LINK, Site

SCALE = [Option(code, label) for code, label in enumerate(["None", "Little", "Some", "Much", "Full"], 1)]
STEPS = 3


def large_design(items: int, conditions: int, version: int) -> Design:
    """Each group rates every item, shuffled, in its own condition. No two versions have a page in common."""
    questions, texts = [], []
    for item in range(items):
        column = Column(f"i{item}_trust", level=Level.ORDINAL)
        wording = f"How much trust do you have in this translation? ({version})"
        questions.append([Question("trust", column.name, "scale", wording, [column], options=SCALE)])
        source, translation = f"Voilà la phrase {item}. " * 8, f"Here is sentence {item}. " * 8
        texts.append([Text("source", source, "fr"), Text("translation", translation, "en")])
    pages, groups = [], []
    for condition in (f"c{number}" for number in range(conditions)):
        groups.append(Group(condition, [Run([[len(pages) + item] for item in range(items)], shuffle=True)]))
        for item in range(items):
            shown = {"stimulus": Stimulus(f"p{item}"), "texts": texts[item], "questions": questions[item]}
            pages.append(Page("main", "rate", f"i{item}", condition, **shown))
    return Design(f"Version {version}", "en", "Do you agree?", pages, groups)


def store_version(site: Site, design: Design, number: int) -> None:
    """Make it the current version, in a cohort of its own."""
    plain = msgspec.json.encode(design)
    with closing(sqlite3.connect(site.folder / "data/trustsurvey.sqlite3")) as database, database:
        row = database.execute(
            """INSERT INTO surveys_version (study_id, number, cohort, digest, design_json, document_json,
            targets, refill, corrects_keys, published_at)
            VALUES (1, ?, ?, ?, ?, '{}', '{}', 0, 0, datetime())""",
            [number, number, hashlib.sha256(plain).hexdigest(), pack(plain).decode()],
        )
        database.execute("UPDATE surveys_study SET current_version_id = ?", [row.lastrowid])
        database.executemany(
            'INSERT INTO surveys_tally (study_id, cohort, "group", finished) VALUES (1, ?, ?, 0)',
            [(number, group.key) for group in design.groups],
        )


def step(server: Service, path: str, html: str) -> tuple[str, str]:
    sent = ask(server.port, path, urlencode(fill_in(html)))
    shown = ask(server.port, sent.location)
    assert (sent.status, shown.status) == (303, 200), server.log.read_text()
    return sent.location, shown.html


def join(server: Service) -> tuple[str, str]:
    return step(server, LINK, ask(server.port, LINK).html)


def largest_process_mb(server: Service) -> float:
    return max(int(stat[21]) for stat in server.family().values()) * os.sysconf("SC_PAGE_SIZE") / MEGABYTE


def storing(design: Design) -> None:
    plain = msgspec.json.encode(design)
    start = time.process_time()
    packed = pack(plain)
    middle = time.process_time()
    whole = read_design(packed)
    seconds = [middle - start, time.process_time() - middle]
    sizes = [size / MEGABYTE for size in (len(plain), len(packed), bytes_held(whole))]
    print_table(
        ["Plain JSON, MB", "Packed", "Read whole", "Packing, CPU s", "Reading whole"],
        [[f"{figure:.2f}" for figure in (*sizes, *seconds)]],
    )


def serving(site: Site, server: Service, options: argparse.Namespace) -> None:
    rows, people = [], []
    join(server)
    for count in range(1, options.versions + 1):
        store_version(site, large_design(options.items, options.conditions, count), count + 1)
        start = server.cpu_seconds()
        people.append(join(server))
        first_ms = 1000 * (server.cpu_seconds() - start)
        people += [join(server) for _ in range(options.people - 1)]
        if count in (1, 10, options.versions):
            start = server.cpu_seconds()
            for _ in range(STEPS):
                # In an order that changes version at every request.
                people = [step(server, *person) for person in sorted(people)]
            step_ms = 1000 * (server.cpu_seconds() - start) / (STEPS * len(people))
            rows.append([count, f"{largest_process_mb(server):.0f}", f"{first_ms:.0f}", f"{step_ms:.1f}"])
    print_table(["Versions", "Worker, MB", "First joiner, CPU-ms", "A step to a new page, CPU-ms"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--conditions", type=int, default=24)
    parser.add_argument("--versions", type=int, default=10)
    parser.add_argument("--people", type=int, default=24, help="Under way on each version.")
    options = parser.parse_args()
    storing(large_design(options.items, options.conditions, 0))
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder)).with_study()
        with site.server("--workers", 1) as server:
            serving(site, server, options)


if __name__ == "__main__":
    main()
