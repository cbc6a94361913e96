"""Machine translation engines. The deployment names them: no study file or web form can add one."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from analysis.errors import InputError
from analysis.languages import language_of
from stimuli.engines import apertium
from stimuli.neural import models_installed, require_models

if TYPE_CHECKING:
    from stimuli.engines.decoder import Decoder

VARIABLE = "TRUSTSURVEY_ENGINES"
NAME = re.compile(
    r"(apertium):([a-z]{2,3}(?:_\w+)?)-([a-z]{2,3}(?:[-_][\w-]+)?)|(neural):([a-z]{2,3})-([a-z]{2,3}):(.+)",
    re.ASCII,
)


class MissingEngineError(InputError):
    pass


class Engine(NamedTuple):
    kind: str
    source: str
    target: str
    model: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.source}-{self.target}:{self.model}".removesuffix(":")

    @property
    def texts_a_step(self) -> int:
        """How many texts make a few seconds' work."""
        return 500 if self.kind == "apertium" else 16

    @property
    def languages(self) -> tuple[str, str]:
        # Apertium names a variety or a mode after the code, as in eng_US and spa-tagger.
        source, target = (re.split("[-_]", code)[0] for code in (self.source, self.target))
        return language_of(source), language_of(target)

    def translates(self, pair: tuple[str, str]) -> bool:
        """Whether it goes from the first language to the second. An empty tag is taken on trust."""
        return all(language_of(tag) in ("", own) for tag, own in zip(pair, self.languages, strict=True))

    def check_languages(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Refuses language pairs that the engine does not translate."""
        for pair in pairs:
            if not self.translates(pair):
                source, target = (tag or "any language" for tag in pair)
                raise InputError(f"{self} does not translate from {source} to {target}, as these texts need.")

    def translate(self, texts: Sequence[str]) -> Iterator[str]:
        """Yield a one-line translation of each text, as the work goes on."""
        lines = [" ".join(text.split()) for text in texts]
        if self.kind == "apertium":
            return apertium.translate(f"{self.source}-{self.target}", lines)
        require_models()
        return self.decoder().translate(lines)

    def decoder(self) -> "Decoder":
        """The loaded model of a neural engine. This imports torch."""
        from stimuli.engines.decoder import load_decoder

        return load_decoder(self.model, *self.languages)


def engine_named(name: str) -> Engine:
    if not (match := NAME.fullmatch(name.strip())):
        raise InputError(
            f"“{name}” is not an engine. Write it like apertium:eng-spa or neural:en-de:google-t5/t5-small."
        )
    return Engine(*filter(None, match.groups()))


def deployed_engines() -> list[Engine]:
    """Return the engines named in the environment, then the installed pairs of Apertium."""
    installed = [engine_named(f"apertium:{pair}") for pair in apertium.pairs()]
    return list(dict.fromkeys([*named_engines(), *installed]))


def named_engines() -> list[Engine]:
    """Return the engines named in the environment. It runs no program, so a participant's request may ask."""
    return [engine_named(name) for name in os.environ.get(VARIABLE, "").split(",") if name.strip()]


def completing_engine(source_language: str, target_language: str) -> Engine:
    """Return the deployment's neural engine for two language tags, or raise MissingEngineError."""
    source, target = language_of(source_language), language_of(target_language)
    for engine in named_engines():
        if engine.kind == "neural" and engine.languages == (source, target) and models_installed():
            return engine
    raise MissingEngineError(
        f"Completing sentences needs a neural engine from {source} to {target}, and this server has none. "
        "Run `make models`, "
        f"set {VARIABLE}=neural:{source}-{target}:MODEL to a translation model on Hugging Face "
        "(google-t5/t5-small does en-de, en-fr and en-ro), and start the server again."
    )
