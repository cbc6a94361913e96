"""Random lists of operations, with their results worked out on a plain list of blocks."""

from hypothesis import strategies as st

SOURCE = ["s0", "s1", "s2"]
CAUSES = ["Tense", "Word order"]


@st.composite
def corrections(draw):
    """A translation, operations that fit it, and the words and alignment that they lead to."""
    spelling = st.sampled_from(["a", "b", "c", "é", "<b>", "猫", ","])
    words = draw(st.lists(spelling, min_size=1, max_size=7))
    blocks = [
        {"id": n, "text": text, "sources": draw(st.sets(st.integers(0, 2)))} for n, text in enumerate(words)
    ]

    def alignment():
        return sorted([source, place] for place, block in enumerate(blocks) for source in block["sources"])

    translation, operations, fresh = {"source": SOURCE, "words": words, "links": alignment()}, [], len(words)
    for action in draw(
        st.lists(st.sampled_from(["edit", "add", "delete", "move", "align", "unalign"]), max_size=15)
    ):
        place = draw(st.integers(0, len(blocks) - 1))
        block, operation = blocks[place], {"do": action, "word": blocks[place]["id"]}
        if action == "edit":
            block["text"] = draw(spelling)
            operation |= {"text": block["text"], "causes": [draw(st.sampled_from(CAUSES))]}
        elif action == "add":
            operation = {"do": "add", "at": draw(st.integers(0, len(blocks))), "text": draw(spelling)}
            blocks.insert(operation["at"], {"id": fresh, "text": operation["text"], "sources": set()})
            fresh += 1
        elif action == "delete":
            if len(blocks) == 1:
                continue
            del blocks[place]
        elif action == "move":
            operation["to"] = draw(st.integers(0, len(blocks) - 1))
            blocks.insert(operation["to"], blocks.pop(place))
        else:
            operation["source"] = draw(st.integers(0, 2))
            (block["sources"].add if action == "align" else block["sources"].discard)(operation["source"])
        operations.append(operation)
    return translation, operations, [block["text"] for block in blocks], alignment()
