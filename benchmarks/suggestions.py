"""How soon suggestions appear: the black box in Chromium, and the glass box from a real server.

python -m benchmarks.suggestions [black] [decoding] [glass] [--memory FILE] [--sentences FILE] [--engine NAME]

With --memory (columns source and reference, English to Spanish), a sentence longer than 95% of its others is
typed too, with those as the memory.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import msgspec
from playwright.sync_api import Page, sync_playwright
from ruamel.yaml import YAML

from analysis.tables import read_table
from stimuli.engines import engine_named
from stimuli.suggestions.building import build_tables
from tests.rig import ROOT, print_table
from tests.rig.services import Site

FRAME = 1000 / 60


def passages(example: str) -> list[dict[str, str]]:
    return YAML(typ="safe").load(ROOT / f"fixtures/{example}.yaml")["stimuli"]["passages"]


def pairs_in(file: Path) -> list[tuple[str, str]]:
    table = read_table(file, ("source", "reference"))
    return list(zip(table.column("source"), table.column("reference"), strict=True))


@contextmanager
def editor_for(passage: dict[str, str], options: dict[str, object], **settings: str) -> Iterator[Page]:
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


def keystroke_costs(page: Page, text: str) -> Iterator[float]:
    """The CPU milliseconds of the page's thread from each key until a frame has been drawn, log included."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    for character in text:
        before = used()
        page.keyboard.type(character)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        yield used() - before


def black_box(memory: Path | None) -> Iterator[list[str]]:
    cases = {"The example": passages("typing-prediction")[1]}
    if memory:
        pairs = sorted(pairs_in(memory), key=lambda pair: len(pair[0]))
        source, reference = pairs.pop(len(pairs) * 95 // 100)
        (built,) = build_tables([source], [engine_named("apertium:eng-spa")], pairs)
        passage = {"key": "long", "source": source, "reference": reference}
        cases[f"{len(source.split())} words, with the memory"] = passage | {
            "suggestions": msgspec.json.encode(built).decode()
        }
    for name, passage in cases.items():
        with editor_for(passage, {}) as page:
            took = list(keystroke_costs(page, passage["reference"]))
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

        def answered(times: Iterable[float | None]) -> list[str]:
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
            times = []
            try:
                for _ in range(100):
                    time.sleep(0.03)
                    times.append(timed(url))
            finally:
                asking = False
        yield ["A page, with 12 people asking for completions", *answered(times)]


def decoding(engine: str, file: Path | None) -> Iterator[list[str]]:
    """CPU time, which other work on the machine hardly changes."""
    import torch

    torch.set_num_threads(1)
    decoder, took = engine_named(engine).decoder(), []
    example = [(each["source"], each["reference"]) for each in passages("typing-prediction-neural")]
    for source, reference in (pairs_in(file) if file else example)[:20]:
        for typed in ("", reference[: len(reference) // 2]):
            start = time.process_time()
            decoder.complete(source, typed)
            took.append(1000 * (time.process_time() - start))
    yield ["From the start and from halfway", *spread(took)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["black", "decoding", "glass"])
    parser.add_argument("--memory", type=Path)
    parser.add_argument("--sentences", type=Path, help="to decode, in place of the example's")
    parser.add_argument("--engine", default="neural:en-de:google-t5/t5-small")
    options, times = parser.parse_args(), ["Median ms", "95th percentile ms"]
    if "black" in options.parts:
        print_table(
            ["Sentence", "Table, kB", "Keystrokes", *times, "Within a frame"], black_box(options.memory)
        )
    if "decoding" in options.parts:
        print_table(["Decoding", "Completions", *times], decoding(options.engine, options.sentences))
    if "glass" in options.parts:
        print_table(["Request", "Answered", *times], glass_box(options.engine))


if __name__ == "__main__":
    main()
