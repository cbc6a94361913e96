"""Times import_responses and export, start-up included, at one size and at ten times that size.

It times imports in each other layout at two sizes too. It then times the bundle of a study with many
items, and of each of its largest files alone.

python -m benchmarks.data [sizes] [layouts] [items] [--size 10000] [--people 2000] [--items 100]
pg_virtualenv -o fsync=on python -m benchmarks.data --database postgres:///postgres
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from ruamel.yaml import YAML

from tests.rig import ROOT, print_table
from tests.rig.scratch import scratch_site
from tests.rig.timing import Figures, compare, manage


def write_responses(path: Path, size: int) -> None:
    """The constructed pilot's rows, drawn at random under new names."""
    with (ROOT / "tests/data/pilot.csv").open() as source, path.open("w", newline="") as target:
        header, *rows = csv.reader(source)
        draw, writer = random.Random(size), csv.writer(target)
        writer.writerow(header)
        writer.writerows([f"{draw.getrandbits(48):012x}", *draw.choice(rows)[1:]] for _ in range(size))


def study_with_file(folder: Path, slug: str, size: int) -> Path:
    """Publishes a copy of the trust survey, and gives a file of responses to import into it."""
    study, responses = folder / "study.yaml", folder / "responses.csv"
    example = (ROOT / "fixtures/trust-survey.yaml").read_text()
    study.write_text(example.replace("slug: trust-survey", f"slug: {slug}"))
    manage("load_study", study, "--publish")
    write_responses(responses, size)
    return responses


def measure(folder: Path, size: int) -> dict[str, Figures]:
    responses = study_with_file(folder, slug := f"size-{size}", size)
    return {
        "import_responses": manage("import_responses", slug, responses),
        "export": manage("export", slug, "--out", folder / "bundle"),
        "export --only wide": manage("export", slug, "--out", folder / "wide", "--only", "wide"),
    }


def sizes(folder: Path, options: argparse.Namespace) -> None:
    small, large = (measure(folder, size) for size in (options.size, 10 * options.size))
    compare(f"{10 * options.size:,} participants, against {options.size:,}", large, small)


def long_rows(layout: str, people: int, trials: list[str]) -> Iterator[list[object]]:
    """Simulated answers to two questions, in each person's own order of the items."""
    draw = random.Random(people)
    answer_columns = {"trial": ["trust", "sure"], "answer": ["question", "answer"], "json": ["response"]}
    yield ["participant", "item", "position", "seconds", *answer_columns[layout]]
    for person in range(people):
        for position, item in enumerate(draw.sample(trials, len(trials)), 1):
            start = [f"p{person}", item, position, round(draw.uniform(1, 60), 2)]
            answers = {"trust": draw.randint(1, 5), "sure": draw.randint(0, 100)}
            cells = {"trial": [answers.values()], "answer": answers.items(), "json": [[json.dumps(answers)]]}
            yield from ([*start, *each] for each in cells[layout])


def layouts(folder: Path, options: argparse.Namespace) -> None:
    trials = [f"t{number}" for number in range(1, 31)]
    questions = [
        {"key": "trust", "kind": "scale", "text": "Trust?", "options": list("12345")},
        {"key": "sure", "kind": "number", "text": "Sure?"},
    ]
    block = {
        "key": "rating",
        "shuffle_items": True,
        "stages": [{"key": "rate", "show_translation": True, "questions": questions}],
        "items": [{"key": key, "passage": "p", "translation": "mt"} for key in trials],
    }
    passage = {"key": "p", "source": "Uno", "translations": [{"system": "mt", "text": "One"}]}
    study = {"format": 1, "title": "Layouts", "consent": "Agree.", "stimuli": {"passages": [passage]}}

    def timed(layout: str, people: int) -> Figures:
        slug, responses = f"{layout}-{people}", folder / "long.csv"
        YAML(typ="safe").dump({**study, "slug": slug, "blocks": [block]}, file := folder / "long.yaml")
        manage("load_study", file, "--publish")
        with responses.open("w", newline="") as target:
            csv.writer(target).writerows(long_rows(layout, people, trials))
        return manage("import_responses", slug, responses)

    few = options.size // 10
    small, large = (
        {f"import_responses, layout {name}": timed(name, people) for name in ("trial", "answer", "json")}
        for people in (few, 10 * few)
    )
    compare(f"{10 * few:,} participants by {len(trials)} items, against {few:,}", large, small)


def items(folder: Path, options: argparse.Namespace) -> None:
    """The trust survey with its first item repeated, and simulated participants."""
    study = (yaml := YAML(typ="safe")).load(ROOT / "fixtures/trust-survey.yaml")
    trials = study["blocks"][-1]["items"]
    trials += [{**deepcopy(trials[0]), "key": f"more{n}"} for n in range(options.items - len(trials))]
    yaml.dump({**study, "slug": "items"}, file := folder / "items.yaml")
    manage("load_study", file, "--publish")
    manage("simulate", "items", "-n", options.people)
    rows = []
    for only in ([], *(["--only", part] for part in ("wide", "answers", "trials", "xlsx", "spss"))):
        figures = manage("export", "items", "--simulated", "--out", folder / "items", *only)
        rows.append([" ".join(["export", *only]), *(f"{figure:.1f}" for figure in figures)])
    print(f"\n{options.people:,} participants by {options.items:,} items")
    print_table(["Work", "Seconds", "CPU seconds", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["sizes", "layouts", "items"])
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--people", type=int, default=2000)
    parser.add_argument("--items", type=int, default=100)
    parser.add_argument(
        "--database", default="", help="An empty PostgreSQL database. Default: a scratch SQLite."
    )
    options = parser.parse_args()
    with scratch_site(options.database) as folder:
        for part in options.parts:
            {"sizes": sizes, "layouts": layouts, "items": items}[part](folder, options)


if __name__ == "__main__":
    main()
