"""Naming each row's passage, so that different passages stay apart and a second import finds the first."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from stimuli.importers.pending import PendingImport, PendingRow

IdScope = tuple[str, str]  # a language pair and a document, each empty if unknown


def plain_ids(ids: Sequence[str]) -> Sequence[str]:
    """Spreadsheets and data frames write the ID 12 as 12.0."""
    if all(re.fullmatch(r"\d+\.0", each) for each in ids):
        return [each.removesuffix(".0") for each in ids]
    return ids


def _scope(passage: PendingRow) -> IdScope:
    source, target = passage["source_language"], passage["target_language"]
    return f"{source}-{target}" if source and target else "", passage["document"]


def _agree(first: IdScope, second: IdScope) -> bool:
    return all(one == other or not one or not other for one, other in zip(first, second, strict=True))


def keys_from_ids(pending: PendingImport, ids: Sequence[str], scopes: Sequence[IdScope]) -> list[str]:
    """IDs that restart with each language pair or document are prefixed with it, as in `fa-en:12`."""
    distinct = dict.fromkeys(zip(ids, scopes, strict=True))
    known = {(each, _scope(pending.passages[each])) for each in set(ids) & pending.passages.keys()}
    pairs, documents = defaultdict(set), defaultdict(set)
    for each, (pair, document) in known.union(distinct):
        pairs[each].add(pair)
        documents[each, pair].add(document)
    by_pair = any(len(found - {""}) > 1 for found in pairs.values())
    by_document = any(len(found - {""}) > 1 for found in documents.values())

    def key(each: str, scope: IdScope) -> str:
        pair, document = scope
        if pending.passages:
            for known_key in (f"{pair}:{document}:{each}", f"{pair}:{each}", f"{document}:{each}", each):
                if known_key in pending.passages and _agree(_scope(pending.passages[known_key]), scope):
                    return known_key
        parts = [pair if by_pair else "", document if by_document else "", each]
        return ":".join(filter(None, parts))

    return [key(each, scope) for each, scope in zip(ids, scopes, strict=True)]


def keys_from_texts(
    pending: PendingImport, texts: dict[str, Sequence[str]], voices: Sequence[object] | None
) -> list[str]:
    """With no IDs, rows with the same texts are one passage, and passages are numbered in order.

    A sentence that one voice (a system, or a system and a rater) repeats is a passage each time.
    """
    known: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for key, passage in pending.passages.items():
        if "text" in texts:
            for system, translation in passage.translations.items():
                known[translation["text"], system].append(key)
        else:
            known[tuple(passage[name] for name in texts)].append(key)
    highest = max((int(key) for key in pending.passages if key.isdecimal()), default=0)
    numbers = map(str, count(highest + 1))
    seen: Counter[object] = Counter()
    keys = []
    for index, identity in enumerate(zip(*texts.values(), strict=True)):
        occurrence = 0
        if voices is not None:
            occurrence = seen[identity, voices[index]]
            seen[identity, voices[index]] += 1
        if occurrence == len(known[identity]):
            known[identity].append(next(numbers))
        keys.append(known[identity][occurrence])
    return keys
