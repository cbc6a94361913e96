import numpy as np
import pandas as pd

from analysis.data.scores import Scorer
from analysis.spec.design import Column, Design, Group, Level, Page, Question, Run
from analysis.spec.plan import Plan

NAN = np.nan


def scorer_of(rows, *scores, shuffle=False, rules=(), **columns):
    """One question on items a, b and c."""
    pages = [
        Page(
            "main",
            "page",
            item,
            questions=[Question("q", f"{item}_q", "scale", "?", [Column(f"{item}_q", level=Level.ORDINAL)])],
        )
        for item in "abc"
    ]
    design = Design("", "en", "", pages, [Group("all", [Run([[0], [1], [2]], shuffle)])])
    frame = pd.DataFrame(rows, columns=["a_q", "b_q", "c_q"], dtype=float)
    frame = frame.assign(group="all", status="complete", version=1, **columns)
    return Scorer(frame, {1: design}, Plan(list(scores), list(rules)))
