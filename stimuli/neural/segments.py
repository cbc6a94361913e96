from stimuli.segments import sentence_spans


def paired_sentences(source: str, text: str) -> list[tuple[slice, slice]]:
    """Return slices that pair sentence with sentence, or the whole texts if their counts differ."""
    first, second = sentence_spans(source), sentence_spans(text)
    if not first or len(first) != len(second):
        first, second = [(0, len(source))], [(0, len(text))]
    return [(slice(*a), slice(*b)) for a, b in zip(first, second, strict=True)]
