"""The shape of the trust-survey example in oTree: the same pages, questions and numbers of options.

It is one round, which is oTree's cheapest form: one row for each participant.
"""

from otree import api

# For each page, how many options each of its questions has. The first page is the consent.
PAGES = [[], [3, 3, 3], *[[2, 5, 5], [5, 5]] * 5]
QUESTIONS = [{f"p{page}_q{n}": size for n, size in enumerate(sizes)} for page, sizes in enumerate(PAGES)]


class C(api.BaseConstants):
    NAME_IN_URL = "trust"
    NUM_ROUNDS = 1
    PLAYERS_PER_GROUP = None


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


def scale(size: int) -> object:
    choices = [[code, f"Point {code}"] for code in range(1, size + 1)]
    return api.models.IntegerField(label="Your rating?", choices=choices, widget=api.widgets.RadioSelect)


class Player(api.BasePlayer):
    locals().update({name: scale(size) for page in QUESTIONS for name, size in page.items()})


def page(name: str, fields: list[str]) -> type:
    form = {"form_model": "player", "form_fields": fields} if fields else {}
    return type(name, (api.Page,), {"__module__": __name__, "template_name": "trust/Step.html", **form})


class Finished(api.Page):
    pass


page_sequence = [*(page(f"Step{n}", list(fields)) for n, fields in enumerate(QUESTIONS)), Finished]
