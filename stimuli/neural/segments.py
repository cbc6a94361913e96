from stimuli.segments import sentence_spans


def paired_sentences(source: str, text: str) -> list[tuple[slice, slice]]:
    """Sentence with sentence where both texts have as many, and otherwise the one whole with the other."""
    first, second = sentence_spans(source), sentence_spans(text)
    if not first or len(first) != len(second):
        first, second = [(0, len(source))], [(0, len(text))]
    return [(slice(*a), slice(*b)) for a, b in zip(first, second, strict=True)]
