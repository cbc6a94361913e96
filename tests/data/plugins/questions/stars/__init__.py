from django import forms
from msgspec.structs import replace

from analysis.spec.design import Level, Option
from surveys.questions.options import OneOptionKind


class Stars(OneOptionKind):
    title = "Star rating"
    description = "From one star up to a number that you choose."
    shared_settings = ("reverse_coded", "bonus_per_point")
    level = Level.ORDINAL
    is_rating = True

    class Options(forms.Form):
        stars = forms.IntegerField(initial=5, min_value=2, max_value=10, help_text="The most stars to give.")

    def freeze(self, question, key):
        options = [Option(count, "★" * count) for count in range(1, question.settings["stars"] + 1)]
        return super().freeze(replace(question, options=options), key)


PLUGIN = Stars()
