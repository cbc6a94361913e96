"""Naming each row's passage, so that different passages stay apart and a second import finds the first."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, count, repeat

import msgspec

from analysis.languages import TAG, normal_tag
from stimuli.importers.pending import IdScope, PendingImport, tidy


def plain_ids(ids: Sequence[str]) -> Sequence[str]:
    """Spreadsheets and data frames write the ID 12 as 12.0."""
    if all(re.fullmatch(r"\d+\.0", each) for each in ids):
        return [each.removesuffix(".0") for each in ids]
    return ids


def varies(pairs: Iterable[tuple[Hashable, str]]) -> bool:
    """Whether any name comes with two different values."""
    first: dict[Hashable, str] = {}
    return any(first.setdefault(name, value) != value for name, value in pairs)


def _agree(first: IdScope, second: IdScope) -> bool:
    if first == second:
        return True
    return all(one == other or not one or not other for one, other in zip(first, second, strict=True))


@lru_cache(maxsize=256)
def _spells(prefix: str, pair: str) -> bool:
    """Whether a name's prefix is the language pair in some spelling, as `deu-eng` is `de-en`."""
    parts = prefix.lower().split("-")
    for cut in range(1, len(parts)):
        tags = "-".join(parts[:cut]), "-".join(parts[cut:])
        if all(map(TAG.fullmatch, tags)) and "-".join(map(normal_tag, tags)) == pair:
            return True
    return False


def _respelled(known: Mapping[str, IdScope]) -> dict[str, str]:
    """Return the stored names whose pair is spelt in another way, by the names that they would get today."""
    names = {}
    for key, (pair, _) in known.items():
        prefix, colon, rest = key.partition(":")
        if colon and prefix != pair and _spells(prefix, pair):
            names[f"{pair}:{rest}"] = key
    return names


def keys_from_ids(pending: PendingImport, ids: Sequence[str], scopes: Sequence[IdScope]) -> list[str]:
    """IDs that restart with each language pair or document are prefixed with it, as in `fa-en:12`."""
    known, respelled = pending.scopes, _respelled(pending.scopes)

    def uses() -> Iterator[tuple[str, IdScope]]:
        return chain(zip(ids, scopes, strict=True), ((each, known[each]) for each in ids if each in known))

    by_pair = varies((each, pair) for each, (pair, _) in uses() if pair)
    by_document = varies(((each, pair), document) for each, (pair, document) in uses() if document)

    def key(each: str, scope: IdScope) -> str:
        pair, document = scope
        if known:
            for name in (f"{pair}:{document}:{each}", f"{pair}:{each}", f"{document}:{each}", each):
                known_key = respelled.get(name, name)
                if known_key in known and _agree(known[known_key], scope):
                    return known_key
        if not (by_pair or by_document):
            return each
        parts = [pair if by_pair else "", document if by_document else "", each]
        return ":".join(filter(None, parts))

    return [key(each, scope) for each, scope in zip(ids, scopes, strict=True)]


def _digest(value: object) -> bytes:
    """Return a short stand-in for texts that would take too much memory."""
    return blake2b(msgspec.json.encode(value), digest_size=15).digest()


def _known_texts(pending: PendingImport, fields: Sequence[str]) -> dict[bytes, str]:
    """Return the passages' keys, by the digest of their texts and of how many had those texts before."""
    known = {}
    seen: Counter[bytes] = Counter()
    for passage in pending.passages():
        if "text" in fields:
            identities = [_digest([tidy(each["text"]), name]) for name, each in passage.translations.items()]
        else:
            identities = [_digest([tidy(str(passage[name])) for name in fields])]
        for identity in identities:
            known[_digest([identity, seen[identity]])] = passage["key"]
            seen[identity] += 1
    return known


def keys_from_texts(
    pending: PendingImport, texts: dict[str, Iterable[str]], voices: Iterable[object] | None
) -> list[str]:
    """With no IDs, rows with the same texts are one passage, and passages are numbered in order.

    A sentence that one voice (a system, or a system and a rater) repeats is a passage each time.
    """
    known = _known_texts(pending, list(texts))
    highest = max((int(key) for key in pending.scopes if key.isdecimal()), default=0)
    numbers = map(str, count(highest + 1))
    seen: Counter[bytes] = Counter()
    keys = []
    for row, voice in zip(zip(*texts.values(), strict=True), voices or repeat(None), strict=False):
        identity, occurrence = _digest(row), 0
        if voice is not None:
            voiced = _digest([identity, voice])
            occurrence = seen[voiced]
            seen[voiced] += 1
        numbered = _digest([identity, occurrence])
        if numbered not in known:
            known[numbered] = next(numbers)
        keys.append(known[numbered])
    return keys
