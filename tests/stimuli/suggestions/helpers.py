import itertools

from stimuli.engines.service import Service
from stimuli.models import Passage
from stimuli.suggestions.building import build_tables
from surveys.review.publishing import publish
from surveys.studyfile.loading import read_study_file
from tests.studies import draft

T5 = "neural:en-de:google-t5/t5-small"
NOUNS = {"house": "casa", "table": "mesa", "chair": "silla", "door": "puerta", "shirt": "camisa"}
ADJECTIVES = {"red": "roja", "old": "vieja", "clean": "limpia", "small": "pequeña"}
VERBS = {"sees": "ve", "buys": "compra", "paints": "pinta", "sells": "vende"}
# Its adjectives change places, which a ranking by position gets wrong.
TOY = [
    (
        f"{name} {verb} the {adjective} {noun}.",
        f"{name} {VERBS[verb]} la {NOUNS[noun]} {ADJECTIVES[adjective]}.",
    )
    for name, verb, adjective, noun in itertools.product(("Ana", "Luis"), VERBS, ADJECTIVES, NOUNS)
]
STUDY = """
    format: 1
    slug: typed
    title: Typing
    consent: Please agree.
    blocks:
      - key: only
        stages: [{key: write, show_source: true, tasks: [{kind: predictive, options: OPTIONS}]}]
        items: [{key: one, passage: PASSAGE}]
"""


def typing_draft(options="{}", example="typing-prediction", passage="project", **settings):
    """One sentence of an example. The default is “We need more information about the new project.”"""
    passages = [each for each in read_study_file(example)["stimuli"]["passages"] if each["key"] == passage]
    text = STUDY.replace("OPTIONS", options).replace("PASSAGE", passage)
    return draft(text, stimuli={"passages": passages}, **settings)


def typing_study(*arguments, **settings):
    publish(study := typing_draft(*arguments, **settings), pool=True)
    return study


def glass_box_study(monkeypatch, complete, options=""):
    """Published with an engine that answers as `complete(source, typed)` does."""
    monkeypatch.setenv("TRUSTSURVEY_ENGINES", T5)
    monkeypatch.setattr("stimuli.engines.models_installed", lambda: True)
    monkeypatch.setattr(Service, "_ask", lambda self, source, typed: "")
    study = typing_study(f"{{suggestions: 0, completion: true, {options}}}", "typing-prediction-neural")
    monkeypatch.setattr(Service, "_ask", lambda self, source, typed: complete(source, typed))
    return study


def table_from(pairs, source):
    return next(build_tables([source], [], pairs))


def stored_suggestions(key):
    return Passage.objects.get(key=key).suggestions
