from analysis.spec.design import Level
from surveys.questions.options import OneOptionKind


class LabelledScale(OneOptionKind):
    title = "Labelled scale"
    description = "One of several options that run from low to high."
    order = 10
    level = Level.ORDINAL
    is_rating = True


PLUGIN = LabelledScale()
