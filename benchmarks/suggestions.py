"""How soon suggestions appear: the black box in Chromium, and the glass box from a real server.

python -m benchmarks.suggestions [black] [glass] [--memory FILE] [--engine neural:en-de:google-t5/t5-small]

With --memory (columns source and reference, English to Spanish), its longest sentence is typed too, with the
rest as the memory. That is the largest kind of table.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import urlopen

import msgspec
from playwright.sync_api import Page, sync_playwright
from ruamel.yaml import YAML

from analysis.tables import read_table
from benchmarks.rig import print_table
from benchmarks.rig.services import ROOT, Site
from stimuli.engines import engine_named
from stimuli.suggesting.building import build_tables

FRAME = 1000 / 60
# From the first listener of a key to after the last of its input, with the list laid out.
TIME_KEYSTROKES = """() => {
  window.took = [];
  let start;
  addEventListener("keydown", () => (start = performance.now()), true);
  addEventListener("input", () => took.push(document.body.offsetHeight && performance.now() - start));
}"""


def passages(example: str) -> list[dict[str, str]]:
    return YAML(typ="safe").load(ROOT / f"fixtures/{example}.yaml")["stimuli"]["passages"]


@contextmanager
def editor_for(passage: dict[str, str], options: dict[str, Any], **settings: str) -> Iterator[Page]:
    stage = {"key": "write", "show_source": True, "tasks": [{"kind": "predictive", "options": options}]}
    block = {"key": "only", "stages": [stage], "items": [{"key": "one", "passage": passage["key"]}]}
    study = {
        "format": 1,
        "slug": "typed",
        "title": "Typed",
        "blocks": [block],
        "stimuli": {"passages": [passage]},
    }
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        YAML().dump(study, file := Path(folder) / "study.yaml")
        with Site(Path(folder), **settings).with_study(file).server("--workers", 1) as server:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{server.port}/s/typed/")
            page.get_by_role("button").first.click()
            page.locator("textarea[aria-autocomplete]").focus()
            yield page


def spread(milliseconds: Sequence[float]) -> list[str]:
    high = statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    return [str(len(milliseconds)), f"{statistics.median(milliseconds):.1f}", f"{high:.1f}"]


def black_box(memory: Path | None) -> Iterator[list[str]]:
    cases = {"The example": passages("typing-prediction")[1]}
    if memory:
        table = read_table(memory, ("source", "reference"))
        *pairs, (source, reference) = sorted(
            zip(table.column("source"), table.column("reference"), strict=True), key=lambda pair: len(pair[0])
        )
        (built,) = build_tables([source], [engine_named("apertium:eng-spa")], pairs)
        passage = {"key": "long", "source": source, "reference": reference}
        cases[f"{len(source.split())} words, with the memory"] = passage | {
            "suggestions": msgspec.json.encode(built).decode()
        }
    for name, passage in cases.items():
        with editor_for(passage, {}) as page:
            page.evaluate(TIME_KEYSTROKES)
            page.keyboard.type(passage["reference"], delay=30)
            took = page.evaluate("took")
        within = sum(each <= FRAME for each in took) / len(took)
        yield [name, f"{len(passage['suggestions']) / 1000:.0f}", *spread(took), f"{within:.0%}"]


def timed(url: str, body: bytes | None = None) -> float | None:
    """Milliseconds, or None if the server was busy or the engine was late."""
    start = time.perf_counter()
    try:
        with urlopen(url, body) as reply:
            answered = b'"cause"' not in reply.read()
    except HTTPError:
        return None
    return 1000 * (time.perf_counter() - start) if answered else None


def glass_box(engine: str) -> Iterator[list[str]]:
    passage = passages("typing-prediction-neural")[1]
    questions = [json.dumps({"typed": passage["reference"][:end]}).encode() for end in range(0, 78, 3)]
    with editor_for(passage, {"suggestions": 0, "completion": True}, TRUSTSURVEY_ENGINES=engine) as page:
        url, ask = page.url, f"{page.url}task/?page=0&ask"
        page.close()
        for _ in range(100):  # The model loads.
            if timed(ask, questions[0]):
                break

        def answered(times: Any) -> list[str]:
            return spread([each for each in times if each is not None])

        yield ["A completion", *answered(timed(ask, question) for question in questions)]
        yield ["A page, with the engine idle", *answered(timed(url) for _ in range(100))]

        def keep_asking() -> None:
            while asking:
                timed(ask, questions[0])
                time.sleep(0.2)

        asking = True
        with ThreadPoolExecutor(12) as pool:
            for _ in range(12):
                pool.submit(keep_asking)
            try:
                times = [time.sleep(0.03) or timed(url) for _ in range(100)]  # type: ignore[func-returns-value]
            finally:
                asking = False
        yield ["A page, with 12 people asking for completions", *answered(times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["black", "glass"])
    parser.add_argument("--memory", type=Path)
    parser.add_argument("--engine", default="neural:en-de:google-t5/t5-small")
    options, times = parser.parse_args(), ["Median ms", "95th percentile ms"]
    if "black" in options.parts:
        print_table(
            ["Sentence", "Table, kB", "Keystrokes", *times, "Within a frame"], black_box(options.memory)
        )
    if "glass" in options.parts:
        print_table(["Request", "Answered", *times], glass_box(options.engine))


if __name__ == "__main__":
    main()
