"""What the folders and names of WMT's text files say about them. mt-metrics-eval has the same folders."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from analysis.tables import File
from stimuli.importers.languages import language_pair
from stimuli.importers.systems import system_of
from stimuli.importers.testsets import NO_PAIR, Pair

FOLDERS = {
    "sources": "source",
    "references": "reference",
    "system-outputs": "translation",
    "documents": "documents",
    "metadata": "documents",
    "metainfo": "documents",
    "human-scores": "scores",
    "metric-scores": "scores",
}
# These may have a folder for each language pair.
NESTED = ("system-outputs", "metric-scores")
PAIR = re.compile(r"[a-z]{2,3}(?:_[A-Za-z]{2,4})*-[a-z]{2,3}(?:_[A-Za-z]{2,4})*")
# A browser sends files without their folders, and then only these names tell.
LOOSE_FILE = re.compile(r"[a-z]{2}-[a-z]{2}(?:_[A-Z]{2})?(?P<reference>\.ref\w*)?\.txt")
NOT_TEXT = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl", ".md", ".pdf", ".zip")


class Placed(NamedTuple):
    role: str
    pair: Pair
    system: str = ""
    # The name of its folder, and the path of the folder that holds them all. Both are empty for a loose file.
    folder: str = ""
    root: str = ""


def place_of(path: PurePosixPath) -> Placed | None:
    """Return what a file holds, if its folder or its name is one of WMT's."""
    file = File(path.name, b"")
    folder, pair_folder = path.parent, ""
    if folder.parent.name in NESTED:
        folder, pair_folder = folder.parent, folder.name
    role = FOLDERS.get(folder.name.lower())
    pair = _pair([pair_folder] if pair_folder else file.plain_name.split("."))
    if role == "scores":
        is_usual = file.plain_name.endswith(".seg.score")
    elif role == "documents":
        # These are common names for a folder, so the file's name must be WMT's too.
        is_usual = pair != NO_PAIR and file.suffix in (".docs", ".jsonl")
    else:
        is_usual = file.suffix not in NOT_TEXT and not file.name.upper().startswith("README")
    if role and is_usual:
        system = _system(file, pair_folder) if role == "translation" else ""
        return Placed(role, pair, system, folder.name, str(folder.parent))
    return _loose(file)


def _loose(file: File) -> Placed | None:
    pair = _pair(file.plain_name.split("."))
    if file.plain_name.endswith(".seg.score"):
        return Placed("scores", pair)
    if pair != NO_PAIR and file.plain_name.endswith((".docs", ".meta.jsonl")):
        return Placed("documents", pair)
    if named := LOOSE_FILE.fullmatch(file.plain_name):
        return Placed("reference" if named["reference"] else "source", pair)
    return None


def _pair(names: list[str]) -> Pair:
    for name in names:
        # Until 2020, sources and references had names such as newstest2020-ende-src.
        older = re.search(r"-([a-z]{2})([a-z]{2})-(?:src|ref)\Z", name)
        if older or PAIR.fullmatch(name):
            try:
                return language_pair("-".join(older.groups()) if older else name)
            except ValueError:
                continue
    return NO_PAIR


def _system(file: File, pair_folder: str) -> str:
    if named := re.search(r"\.hyp\.(.+)\.[a-z]{2,3}\Z", file.plain_name):
        return named[1]
    if pair_folder and pair_folder not in file.name:
        return file.plain_name.removesuffix(".txt")
    return system_of(file)
