"""Everything but the answers that a report depends on. A bundle holds it as one JSON file."""

import codecs
from pathlib import Path
from typing import Annotated

import msgspec

from analysis.errors import InputError
from analysis.spec.design import Design
from analysis.spec.packing import pack, read_design
from analysis.spec.plan import Plan

FILE_NAME = "analysis.json"
# Format 1 differs only in that its designs are not packed.
FORMAT = 2


class _Format(msgspec.Struct):
    format: int = FORMAT


class _Designs(msgspec.Struct):
    designs: dict[int, msgspec.Raw]


class Context(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    title: str
    slug: str = ""
    simulated: bool = False
    plan: Plan
    # As it stood when the first of these participants' versions was published.
    frozen_plan: Plan | None = None
    frozen_version: int | None = None
    frozen_on: str = ""
    frozen_targets: dict[str, int] = {}
    frozen_refill: bool = False
    targets: dict[str, int] = {}
    # Whether the targets count those analyzed, and not all who finish.
    refill: bool = False
    collecting: bool = False
    # The versions to pool. Participants of any other are left out. It comes last, where `write` puts it.
    designs: Annotated[dict[int, Design], msgspec.Meta(min_length=1)]

    def write(self, folder: Path) -> None:
        encode = msgspec.json.encode
        designs = {number: msgspec.Raw(pack(encode(design))) for number, design in self.designs.items()}
        # People edit the plan, so all but the designs is indented.
        indented = msgspec.json.format(encode(msgspec.structs.replace(self, designs={})), indent=1)
        before, _, after = indented.rpartition(b"{}")
        (folder / FILE_NAME).write_bytes(before + encode(designs) + after)

    @classmethod
    def read(cls, folder: Path) -> "Context":
        path = folder / FILE_NAME
        if not path.is_file():
            raise InputError(f"{folder} is not a whole bundle: it has no {FILE_NAME}. Export without --only.")
        try:
            text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
            written = msgspec.json.decode(text, type=_Format).format
            if not 1 <= written <= FORMAT:
                raise InputError(f"{path} has format {written}, and this TrustSurvey reads up to {FORMAT}.")
            return cls._decoded(text)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{path} cannot be read: {error}") from error

    @classmethod
    def _decoded(cls, text: bytes) -> "Context":
        stored = msgspec.json.decode(text, type=_Designs).designs
        members = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        fields = {key: msgspec.json.decode(raw) for key, raw in members.items() if key != "designs"}
        designs = {number: read_design(bytes(raw)) for number, raw in stored.items()}
        return msgspec.convert({**fields, "format": FORMAT, "designs": designs}, cls, str_keys=True)
