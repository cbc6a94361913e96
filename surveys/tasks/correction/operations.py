"""The six operations, and what a list of them makes of a sentence. static/sentence.js does the same."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta, Struct, json

MOST_OPERATIONS = 1000
MOST_WORDS = 200
Index = Annotated[int, Meta(ge=0, le=MOST_WORDS + MOST_OPERATIONS)]
Spelling = Annotated[str, Meta(pattern=r"\A[^\s\x00-\x1f]+\Z", max_length=100)]
Link = tuple[int, int]


class BaseOperation(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    """A `word` is its place in the translation as shown, from 0. Added words get the next numbers."""


class Edit(BaseOperation, frozen=True):
    word: Index
    text: Spelling
    causes: tuple[Annotated[str, Meta(max_length=100)], ...] = ()


class Add(BaseOperation, frozen=True):
    at: Index
    text: Spelling


class Delete(BaseOperation, frozen=True):
    word: Index


class Move(BaseOperation, frozen=True):
    word: Index
    to: Index


class Align(BaseOperation, frozen=True):
    source: Index
    word: Index


class Unalign(BaseOperation, frozen=True):
    source: Index
    word: Index


Operation = Edit | Add | Delete | Move | Align | Unalign
Operations = Annotated[list[Operation], Meta(max_length=MOST_OPERATIONS)]
decode_operations = json.Decoder(Operations).decode


class Sentence:
    """A translation under correction. An operation that does not fit it raises ValueError."""

    def __init__(
        self,
        sources: int,
        words: Sequence[str],
        links: Iterable[Sequence[int]],
        operations: Iterable[Operation] = (),
    ) -> None:
        self.sources = sources
        self.original = words
        # Every word's present spelling by its number, and the numbers of those in the sentence, in order.
        self.texts = list(words)
        self.order = list(range(len(words)))
        self.links = {(source, word) for source, word in links}
        self.causes: dict[int, tuple[str, ...]] = {}
        for operation in operations:
            self.apply(operation)

    def apply(self, operation: Operation) -> None:
        if not isinstance(operation, Add) and operation.word not in self.order:
            raise ValueError(f"there is no word {operation.word}")
        match operation:
            case Edit(word, text, causes):
                self.texts[word], self.causes[word] = text, causes
            case Add(at, text) if at <= len(self.order):
                self.order.insert(at, len(self.texts))
                self.texts.append(text)
            case Delete(word) if len(self.order) > 1:
                self.order.remove(word)
                self.links = {link for link in self.links if link[1] != word}
            case Move(word, to) if to < len(self.order):
                self.order.remove(word)
                self.order.insert(to, word)
            case Align(source, word) if source < self.sources:
                self.links.add((source, word))
            case Unalign(source, word) if source < self.sources:
                self.links.discard((source, word))
            case _:
                raise ValueError(f"“{type(operation).__name__.lower()}” goes beyond the sentence")

    @property
    def words(self) -> list[str]:
        return [self.texts[word] for word in self.order]

    @property
    def alignment(self) -> list[Link]:
        """Return the links, with each word at its present place."""
        places = {word: place for place, word in enumerate(self.order)}
        return sorted((source, places[word]) for source, word in self.links)

    @property
    def edited(self) -> list[int]:
        """Return the words that were shown and have another spelling."""
        return [
            word
            for word in self.order
            if word < len(self.original) and self.texts[word] != self.original[word]
        ]

    def check_causes(self, allowed: Sequence[str]) -> None:
        for word in self.edited:
            causes = self.causes[word]
            if not causes or len(set(causes)) < len(causes):
                raise ValueError(f"“{self.texts[word]}” needs its causes, each once")
            if unknown := [cause for cause in causes if cause not in allowed]:
                raise ValueError(f"“{unknown[0]}” is not one of the task's causes")
