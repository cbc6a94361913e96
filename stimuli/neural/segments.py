def paired_segments(source: str, text: str) -> list[tuple[str, str]]:
    """Line with line where both texts have as many lines, and otherwise the one whole with the other."""
    sources, texts = source.split("\n"), text.split("\n")
    return list(zip(sources, texts, strict=True)) if len(sources) == len(texts) else [(source, text)]
