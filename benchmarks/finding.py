"""Times a collection's admin pages, from request to finished HTML, on generated text at two sizes.

python benchmarks/finding.py [--size 100000] [--systems 5]
pg_virtualenv -t -o fsync=on python benchmarks/finding.py --database postgres:///postgres
"""

import argparse
import csv
import io
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# Ahead of this folder, whose stimuli.py would hide the package.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.stimuli import WORDS, garbled, sentence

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


def seconds(client: Any, url: str) -> float:
    start = time.perf_counter()
    if (status := client.get(url, HTTP_HOST="localhost").status_code) != 200:
        sys.exit(f"{url} answered {status}.")
    return time.perf_counter() - start


def measure(folder: Path, size: int, systems: int) -> dict[str, float]:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client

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
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="trustsurvey.settings",
            TRUSTSURVEY_DATA=folder,
            DATABASE_URL=options.database,
        )
        import django
        from django.core.management import call_command

        django.setup()
        call_command("migrate", verbosity=0)
        sizes = (options.size // 10, options.size)
        small, large = (measure(Path(folder), size, options.systems) for size in sizes)
    print(f"Seconds, best of {ROUNDS}\n{'':22}{sizes[0]:9,}{sizes[1]:9,}{'ratio':>8}")
    for name in large:
        print(f"{name:22}{small[name]:9.2f}{large[name]:9.2f}{large[name] / small[name]:7.1f}x")


if __name__ == "__main__":
    main()
