"""Sends input past each limit to processes that are capped in memory, and times the refusal.

python -m benchmarks.limits [--megabytes 1024]
"""

import argparse
import gzip
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from tests.rig import print_table
from tests.rig.crowd import Crowd, ask, fill_in
from tests.rig.services import LINK, STUDY, Site

TEXT_STUDY = (
    "{format: 1, slug: text, title: T, consent: C, debrief: D, blocks: "
    "[{key: b, stages: [{key: s, questions: [{key: q, kind: text, text: Q}]}]}]}"
)


def fill(file: IO[bytes], start: bytes, megabytes: int) -> None:
    file.write(start)
    for _ in range(megabytes):
        file.write(b" " * 2**20)


def files(folder: Path) -> Iterator[tuple[str, str, list[object]]]:
    """Each case's name, what its refusal must say, and the command that reads it."""
    stimuli = ["import_stimuli", "--collection", "new"]
    yield (
        "A file that is not there, to show a command's start",
        "No such file",
        [*stimuli, folder / "none.csv"],
    )
    with (path := folder / "large.csv").open("wb") as file:
        file.truncate(5 * 2**30)
    yield "A table of 5 GB", "256 MB", [*stimuli, path]
    yield "A study file of 5 GB", "5 MB", ["load_study", path]
    with gzip.open(path := folder / "packed.csv.gz", "wb", compresslevel=1) as file:
        fill(file, b"participant,group\n", 2048)
    yield "A gzipped table that unpacks to 2 GB", "512 MB", ["import_responses", STUDY, path]
    yield "The same as a backup", "not a TrustSurvey backup", ["restore", path]
    for name, part, command in [
        ("workbook", "xl/worksheets/sheet1.xml", stimuli),
        ("bundle", "analysis.json", ["analyze", "--out", folder / "out"]),
    ]:
        archive = zipfile.ZipFile(path := folder / f"{name}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        with archive, archive.open(part, "w", force_zip64=True) as file:
            fill(file, b"", 2048)
        yield f"A {name} that unpacks to 2 GB", "is over", [*command, path]
    (path := folder / "rows.csv").write_bytes(b"source,translation\n" + b"a,b\n" * 20_000_000)
    yield "A table of 20 million rows", "2,000,000 rows", [*stimuli, path]
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    (path := folder / "entities.xml").write_text(f"<!DOCTYPE dataset [{entities}]><dataset>&e10;</dataset>")
    yield "XML entities that expand 10 billion times", "without limit", [*stimuli, path]
    (path := folder / "deep.xml").write_text("<dataset>" + "<a>" * 1_000_000)
    yield "XML nested a million deep", "20 deep", [*stimuli, path]
    levels = (f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 10)}]\n" for n in range(10))
    (path := folder / "aliases.yaml").write_text("k0: &k0 x\n" + "".join(levels))
    yield "YAML aliases that expand to 10 billion values", "aliases (", ["load_study", path]
    (path := folder / "deep.yaml").write_text("a: " + "[" * 1_000_000)
    yield "YAML nested a million deep", "20 deep", ["load_study", path]


def command_rows(site: Site) -> Iterator[list[object]]:
    for name, cause, arguments in files(site.folder):
        start = time.perf_counter()
        result = site.attempt(*arguments, timeout=120)
        refused = result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr
        yield [name, "one message" if refused else "FAILED", f"{time.perf_counter() - start:.1f}"]


def request_rows(site: Site) -> Iterator[list[object]]:
    (study := site.folder / "text.yaml").write_text(TEXT_STUDY)
    site.run("load_study", study, "--publish")
    with site.server("--workers", 1) as server:
        nonce = fill_in(ask(server.port, "/s/text/").html)["nonce"]
        page = ask(server.port, "/s/text/", f"nonce={nonce}").location
        for name, expected, request in [
            ("A page's POST that announces 5 GB", 413, (page, "page=0", 5 * 2**30)),
            ("A login that announces 5 GB", 413, ("/admin/login/", "username=", 5 * 2**30)),
            ("A form of 500,000 fields", 400, (page, "a=1&" * 500_000)),
            ("An answer of 2 million characters", 200, (page, "page=0&q1=" + "x" * 2_000_000)),
        ]:
            start = time.perf_counter()
            status = ask(server.port, *request).status
            outcome = "shown again with the limit" if status == 200 else f"HTTP {status}"
            yield [name, outcome if status == expected else "FAILED", f"{time.perf_counter() - start:.3f}"]
        assert Crowd(server.port, LINK).run(4, 4).finished == 4
        for _ in range(10_001):  # Enough even if the minute turns.
            start = time.perf_counter()
            if (status := ask(server.port, LINK, "nonce=none").status) == 429:
                break
        outcome = "HTTP 429" if status == 429 else "FAILED"
        yield ["Join 5,001 from one address in a minute", outcome, f"{time.perf_counter() - start:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024, help="The cap on each process.")
    resource.setrlimit(resource.RLIMIT_DATA, (parser.parse_args().megabytes * 2**20, resource.RLIM_INFINITY))
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder)).with_study()
        rows = [*request_rows(site), *command_rows(site)]
    print_table(["Input", "Refusal", "Seconds"], rows)
    sys.exit(any("FAILED" in row for row in rows))


if __name__ == "__main__":
    main()
