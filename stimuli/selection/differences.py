"""Where a translation's words differ from its reference's."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# Scripts written without spaces are compared character by character.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
PUNCTUATION = r"""!-/:-@\[-`{-~¡«»¿،؛؟।\u2010-\u2027\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f"""
LETTERS = rf"[^\s{PUNCTUATION}{UNSPACED}]++"
TOKEN = re.compile(rf"\s*+(?:{LETTERS}(?:['’]{LETTERS})*+|\S)|\s+")
# Comparing takes time that grows with the square of the length.
MOST_TOKENS = 600


class ComparedPiece(NamedTuple):
    text: str
    differs: bool


def differences(translation: str, reference: str) -> tuple[list[ComparedPiece], list[ComparedPiece]]:
    """Both texts in pieces, marking the words that the other lacks there. Letter case is ignored."""
    ours, theirs = TOKEN.findall(translation), TOKEN.findall(reference)
    if not theirs or max(len(ours), len(theirs)) > MOST_TOKENS:
        return [ComparedPiece(translation, False)], [ComparedPiece(reference, False)]
    folded = [[token.strip().casefold().replace("’", "'") for token in tokens] for tokens in (ours, theirs)]
    steps = SequenceMatcher(None, folded[0], folded[1], autojunk=False).get_opcodes()
    return (
        [piece for kind, start, end, _, _ in steps for piece in _pieces(ours[start:end], kind != "equal")],
        [piece for kind, _, _, start, end in steps for piece in _pieces(theirs[start:end], kind != "equal")],
    )


def _pieces(tokens: list[str], differs: bool) -> list[ComparedPiece]:
    text = "".join(tokens)
    words = text.lstrip()
    return [
        piece
        for piece in (ComparedPiece(text.removesuffix(words), False), ComparedPiece(words, differs))
        if piece.text
    ]
