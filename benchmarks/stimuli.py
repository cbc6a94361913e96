"""Times the table reader, import_stimuli, export_stimuli and score_stimuli on generated text.

python -m benchmarks.stimuli [--size 10000] [--only tables import wmt score]
python -m benchmarks.stimuli --only import --size 50000    # 500,000 stimuli in 30 CPU s and 500 MB
python -m benchmarks.stimuli --only score --reference REF.txt --outputs SYSTEM.txt ...
pg_virtualenv -t -o fsync=on python -m benchmarks.stimuli --database postgres:///postgres
"""

import argparse
import csv
import json
import random
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.rig.scratch import scratch_site
from tests.rig.timing import Figures, compare, manage, python

WORDS = ["".join(random.Random(rank).choices("etaoinshrdlucé", k=2 + rank % 7)) for rank in range(5000)]


def sentence(draw: random.Random) -> str:
    return " ".join(WORDS[int(len(WORDS) ** draw.random()) - 1] for _ in range(draw.randint(8, 32)))


def garbled(text: str, draw: random.Random) -> str:
    words = [word if draw.random() < 0.7 else draw.choice(WORDS) for word in text.split()]
    cut = draw.randrange(len(words))
    return " ".join(words[cut:] + words[:cut] if draw.random() < 0.3 else words)


def write(path: Path, header: list[str], rows: Iterator[list[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerow(header)
        csv.writer(stream).writerows(rows)
    return path


@contextmanager
def waits_for_the_write_lock(database: Path, waits: list[float]) -> Iterator[None]:
    """Takes SQLite's write lock fifty times a second, as participants would."""
    done = threading.Event()

    def knock() -> None:
        with closing(sqlite3.connect(database, timeout=60, isolation_level=None)) as connection:
            while not done.wait(0.02):
                start = time.perf_counter()
                connection.execute("BEGIN IMMEDIATE")
                waits.append(time.perf_counter() - start)
                connection.execute("COMMIT")

    thread = threading.Thread(target=knock if database.exists() else None)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def time_tables(folder: Path, rows: int) -> None:
    draw = random.Random(0)
    cells = (
        [f"p{row}", sentence(draw), *draw.choices(["1", "2", "3", "", "12.5"], k=98)] for row in range(rows)
    )
    path = write(folder / "wide.csv", [f"q{number}" for number in range(100)], cells)
    ours = python("-c", f"from analysis.tables import read_table; read_table('{path}')")
    theirs = python("-c", f"import pandas; pandas.read_csv('{path}', dtype=str, keep_default_na=False)")
    compare(
        f"{rows:,} rows by 100 columns, against pandas.read_csv", {"read_table": ours}, {"read_table": theirs}
    )


def import_steps(folder: Path, size: int, waits: dict[str, list[float]]) -> dict[str, Figures]:
    draw, ids = random.Random(size), range(size)
    texts = (
        [n, sentence(draw), (text := sentence(draw)), "a", garbled(text, draw), draw.random()] for n in ids
    )
    first = write(folder / "first.csv", ["id", "source", "reference", "system", "mt", "fluency"], texts)
    scores = write(folder / "scores.csv", ["id", "adequacy"], ([n, draw.random()] for n in ids))
    second = write(folder / "second.csv", ["id", "system", "mt"], ([n, "b", sentence(draw)] for n in ids))
    more = write(
        folder / "more.csv", ["id", "source", "mt"], ([size + n, sentence(draw), sentence(draw)] for n in ids)
    )
    parallel = []
    for role in ("source", "reference", "translation"):
        path = folder / f"{role}.txt"
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{sentence(draw)}\n" for _ in ids)
        parallel.append(f"--{role}={path}")
    steps: dict[str, list[object]] = {
        "import": [first, "--collection", size],
        "import again": [first, "--collection", size],
        "add scores": [scores, "--collection", size],
        "add a system": [second, "--collection", size],
        "add passages": [more, "--collection", size],
        "import parallel text": [*parallel, "--collection", f"parallel {size}"],
    }
    figures = {}
    for name, arguments in steps.items():
        with waits_for_the_write_lock(folder / "trustsurvey.sqlite3", waits.setdefault(name, [])):
            figures[name] = manage("import_stimuli", *arguments)
        if name == "import":
            figures["export"] = manage("export_stimuli", size, "--out", folder / "out.csv")
    return figures


def time_import(folder: Path, size: int) -> None:
    waits: dict[str, list[float]] = {}
    small, large = import_steps(folder, size, {}), import_steps(folder, 10 * size, waits)
    compare(f"{10 * size:,} segments, against {size:,}", large, small)
    for name, found in waits.items():
        if found:
            print(f"Longest wait for the write lock during “{name}”: {max(found):.2f} s")


def wmt_files(folder: Path, segments: int) -> dict[str, Path]:
    """A test set in each of WMT's forms, with ten systems and one rating of each translation."""
    draw, systems = random.Random(segments), [f"system{number}" for number in range(10)]
    texts = {name: [sentence(draw) for _ in range(segments)] for name in ("source", "refA", *systems)}
    rated = [(system, line) for system in systems for line in range(segments)]
    paths = {"source": "sources/en-de.txt", "refA": "references/en-de.refA.txt"}
    paths |= {system: f"system-outputs/en-de/{system}.txt" for system in systems}
    files = {f"txt/{paths[name]}": lines for name, lines in texts.items()}
    files["txt/documents/en-de.docs"] = [f"news\td{line // 10}" for line in range(segments)]

    tags = {"source": 'src lang="en"', "refA": 'ref lang="de"'}
    xml = files["set.xml"] = ["<dataset>"]
    for first in range(0, segments, 10):
        xml.append(f'<doc id="d{first // 10}">')
        for name, lines in texts.items():
            tag = tags.get(name, f'hyp lang="de" system="{name}"')
            inside = (f'<seg id="{n}">{text}</seg>' for n, text in enumerate(lines[first : first + 10], 1))
            xml += [f"<{tag}><p>", *inside, f"</p></{tag[:3]}>"]
        xml.append("</doc>")
    xml.append("</dataset>")

    marked = '"[{""start_i"":0,""end_i"":4,""severity"":""minor""}]"'
    files["esa.csv"] = [
        f"r{index // 100},{system},{line},TGT,eng,deu,{draw.randrange(101)},d{line // 10},False,{marked},1,2"
        for index, (system, line) in enumerate(rated)
    ]
    files["mqm.tsv"] = ["system\tglobalSegId\trater\tsource\ttarget\tcategory\tseverity\t# Remark"] + [
        f"{system}\t{line}\tr\t{texts['source'][line]}\t<v>{texts[system][line]}</v>\tOther\tMinor"
        for system, line in rated
    ]
    spans = [{"start": 0, "end": 5, "severity": "minor"}]
    files["spans.jsonl"] = [
        json.dumps({"id": line, "system": system, "mt": texts[system][line], "errors": spans})
        for system, line in rated
    ]
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return {name: folder / name for name in ("set.xml", "txt", "esa.csv", "mqm.tsv", "spans.jsonl")}


def time_wmt(folder: Path, segments: int) -> None:
    figures: dict[int, dict[str, Figures]] = {}
    for size in (10 * segments, segments):
        figures[size] = {}
        for name, path in wmt_files(folder / f"wmt {size}", size).items():
            collection = f"{'txt' if name == 'esa.csv' else name} {size}"
            figures[size][name] = manage("import_stimuli", path, "--collection", collection)
    compare(f"{100 * segments:,} translations, against {10 * segments:,}", *figures.values())


def time_scoring(folder: Path, reference: Path | None, outputs: list[Path]) -> None:
    if reference is None:
        draw = random.Random(0)
        texts = [sentence(draw) for _ in range(1000)]
        reference, *outputs = (folder / name for name in ("reference", "first", "second", "third"))
        reference.write_text("\n".join(texts) + "\n", encoding="utf-8")
        for path in outputs:
            path.write_text("".join(garbled(text, draw) + "\n" for text in texts), encoding="utf-8")
    files = [f"--translation={path.resolve()}" for path in outputs]
    manage("import_stimuli", "--reference", reference.resolve(), *files, "--collection", "scored")
    ours = manage("score_stimuli", "scored")
    inputs = [path.resolve() for path in outputs]
    theirs = python("-m", "sacrebleu", reference.resolve(), "-q", "-i", *inputs, "-m", "bleu", "chrf", "ter")
    compare(
        f"{len(outputs)} systems, against the sacrebleu command",
        {"score_stimuli": ours},
        {"score_stimuli": theirs},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--only", nargs="+", default=["tables", "import", "wmt", "score"])
    parser.add_argument("--database", default="", help="An empty PostgreSQL database. Default: SQLite.")
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--outputs", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    with scratch_site(options.database) as folder:
        if "tables" in options.only:
            time_tables(folder, 10 * options.size)
        if "import" in options.only:
            time_import(folder, options.size)
        if "wmt" in options.only:
            time_wmt(folder, options.size // 10)
        if "score" in options.only:
            time_scoring(folder, options.reference, options.outputs)


if __name__ == "__main__":
    main()
