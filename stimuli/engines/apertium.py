"""A local Apertium. Texts go in through a pipe, never through arguments."""

import functools
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence

from analysis.batching import batches
from analysis.errors import InputError

TEXTS_AT_ONCE = 10_000
SECONDS = 600
# Apertium takes these for the end of its input, and would drop the rest of a batch.
UNREADABLE = re.compile(r"[\0\ufffe\uffff]")


@functools.cache
def pairs() -> list[str]:
    listed = _run(["-l"], "") if shutil.which("apertium") else ""
    return re.findall(
        r"^\s*([a-z]{2,3}(?:_\w+)?-[a-z]{2,3}(?:[-_][\w-]+)?)$", listed, re.MULTILINE | re.ASCII
    )


def translate(pair: str, lines: Sequence[str]) -> Iterator[str]:
    if pair not in pairs():
        raise InputError(
            f"Apertium's pair {pair} is not installed (installed: {', '.join(pairs()) or 'none'}). "
            "On Debian, `apt install apertium-eng-spa` adds English and Spanish."
        )
    for batch in batches((UNREADABLE.sub("", line) for line in lines), TEXTS_AT_ONCE):
        # Without a blank line between two texts, words move from one to the other.
        spaced = _run(["-u", pair], "".join(f"{line}\n\n" for line in batch))
        output = spaced.split("\n")[:-1:2]  # every other line, so without the blank ones
        if len(output) != len(batch):
            raise InputError(f"Apertium gave {len(output):,} translations for {len(batch):,} texts.")
        for line, translation in zip(batch, output, strict=True):
            text = " ".join(translation.split())
            # Some of its rules capitalise whatever they take for the start of a sentence.
            yield text[:1].lower() + text[1:] if line.islower() else text


def _run(arguments: list[str], text: str) -> str:
    try:
        return subprocess.run(
            ["apertium", *arguments],
            input=text,
            capture_output=True,
            encoding="utf-8",
            timeout=SECONDS,
            check=True,
        ).stdout
    except subprocess.SubprocessError as error:
        raise InputError(f"Apertium failed: {getattr(error, 'stderr', '') or error}") from error
