"""Where a translation's words differ from its reference's."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# Scripts written without spaces are compared character by character.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
PUNCTUATION = r"""!-/:-@\[-`{-~¡«»¿،؛؟।\u2010-\u2027\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f"""
TOKEN = re.compile(rf"\s*+(?:[^\s{PUNCTUATION}{UNSPACED}]++|\S)|\s+")
# Comparing takes time that grows with the square of the length.
MOST_TOKENS = 1500


class Piece(NamedTuple):
    # "same", "added" (only in the translation) or "missing" (only in the reference).
    kind: str
    text: str


def differences(translation: str, reference: str) -> list[Piece]:
    """The translation, with the reference's other words in between. Letter case is ignored."""
    ours, theirs = TOKEN.findall(translation), TOKEN.findall(reference)
    if not theirs or max(len(ours), len(theirs)) > MOST_TOKENS:
        return [Piece("same", translation)]
    folded = ([token.strip().casefold() for token in tokens] for tokens in (theirs, ours))
    pieces = []
    for kind, start, end, our_start, our_end in SequenceMatcher(None, *folded, autojunk=False).get_opcodes():
        if kind != "equal":
            pieces.append(Piece("missing", "".join(theirs[start:end])))
        pieces.append(Piece("same" if kind == "equal" else "added", "".join(ours[our_start:our_end])))
    return [piece for piece in pieces if piece.text]
