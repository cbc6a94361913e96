"""Everything but the answers that a report depends on. A bundle holds it as one JSON file."""

from pathlib import Path
from typing import Annotated

import msgspec

from analysis.errors import InputError
from analysis.spec.design import Design
from analysis.spec.format1 import with_levels
from analysis.spec.plan import Plan

FILE_NAME = "analysis.json"
FORMAT = 1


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
    # The versions to pool. Participants of any other are left out.
    designs: Annotated[dict[int, Design], msgspec.Meta(min_length=1)]

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1))

    @classmethod
    def read(cls, folder: Path) -> "Context":
        path = folder / FILE_NAME
        if not path.is_file():
            raise InputError(f"{folder} is not a whole bundle: it has no {FILE_NAME}. Export without --only.")
        try:
            context = msgspec.json.decode(path.read_text("utf-8-sig"), type=cls)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read: {error}") from error
        if context.format != FORMAT:
            raise InputError(
                f"{path} has format {context.format}, and this TrustSurvey reads format {FORMAT}."
            )
        designs = {number: with_levels(design) for number, design in context.designs.items()}
        return msgspec.structs.replace(context, designs=designs)
