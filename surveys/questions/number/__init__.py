from surveys.questions.numbers import NumberKind


class Number(NumberKind):
    title = "Number"
    description = "A typed number, with or without limits."
    order = 50
    answered_with = "A number"


PLUGIN = Number()
