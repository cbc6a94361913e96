"""Times a collection's admin pages, from request to finished HTML, on generated text at two sizes.

python -m benchmarks.finding [--size 100000] [--systems 5]
pg_virtualenv -t -o fsync=on python -m benchmarks.finding --database postgres:///postgres
"""

import argparse
import csv
import io
import random
import sys
import time
from pathlib import Path

from django.test import Client

from benchmarks.stimuli import WORDS, garbled, sentence
from tests.rig import print_table
from tests.rig.scratch import scratch_site

PAGES = {
    "browse": "change/",
    "last page": "change/?page=999999",
    "sorted, z plot": "change/?order=-adequacy_z&units=z",
    "score bounds": "change/?fluency=75:&adequacy=:25",
    "search, common": f"change/?search={next(word for word in WORDS if word.isascii())}",
    "search, absent": "change/?search=absent+phrase",
    "search, not ASCII": "change/?search=žluťoučký+kůň",
    "label shares": "labels/?units=z",
    "matched sets of 2": "matches/?match=good&match=misleading",
    "matched sets of 3": "matches/",
}
ROUNDS = 3


def generate(path: Path, size: int, systems: int) -> None:
    draw = random.Random(size)
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        scores = ["fluency", "adequacy", "fluency_z", "adequacy_z"]
        writer.writerow(["passage", "document", "source", "reference", "system", "translation", *scores])
        for passage in range(size // systems):
            source, reference = sentence(draw), sentence(draw)
            for system in range(systems):
                raw = [draw.uniform(0, 100), draw.uniform(0, 100)]
                texts = [source, reference, f"system {system}", garbled(reference, draw)]
                writer.writerow([passage, passage // 20, *texts, *raw, *((each - 50) / 29 for each in raw)])


def seconds(client: Client, url: str) -> float:
    start = time.perf_counter()
    if (status := client.get(url, HTTP_HOST="localhost").status_code) != 200:
        sys.exit(f"{url} answered {status}.")
    return time.perf_counter() - start


def measure(folder: Path, size: int, systems: int) -> dict[str, float]:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection

    from stimuli.models import Collection

    generate(folder / "segments.csv", size, systems)
    call_command("import_stimuli", str(folder / "segments.csv"), collection=str(size), stdout=io.StringIO())
    start = time.perf_counter()
    call_command("label_stimuli", str(size), stdout=io.StringIO())
    labelling = time.perf_counter() - start
    client = Client()
    client.force_login(User.objects.create_superuser(f"timing {size}"))
    base = f"/admin/stimuli/collection/{Collection.objects.get(name=str(size)).pk}/"
    times = {name: min(seconds(client, base + page) for _ in range(ROUNDS)) for name, page in PAGES.items()}
    connection.close()
    return {**times, "label_stimuli, once": labelling}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=100_000, help="translated segments")
    parser.add_argument("--systems", type=int, default=5, help="translations of each passage")
    parser.add_argument("--database", default="", help="the URL of an empty database (default: SQLite)")
    options = parser.parse_args()
    with scratch_site(options.database, load_django=True) as folder:
        sizes = (options.size // 10, options.size)
        small, large = (measure(folder, size, options.systems) for size in sizes)
    print_table(
        [f"Seconds, best of {ROUNDS}", *(f"{size:,}" for size in sizes), "Ratio"],
        (
            [name, f"{small[name]:.2f}", f"{big:.2f}", f"{big / small[name]:.1f}"]
            for name, big in large.items()
        ),
    )


if __name__ == "__main__":
    main()
