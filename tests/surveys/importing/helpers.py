import io
import textwrap

from django.core.management import call_command

from tests.studies import EVERY_KIND, published

TRUST = {"key": "trust", "kind": "scale", "text": "Do you trust it?", "options": ["Low", "Mid", "High"]}
USES = {"key": "uses", "kind": "multiple", "text": "What for?", "options": ["Work, mostly", "Travel"]}
ADULT = {"key": "adult", "kind": "choice", "text": "Adult?", "options": ["Yes", "No"]}
SCREENING = {**ADULT, "answer_key": [1], "role": "screening"}
STIMULI = {"passages": [{"key": "p", "source": "Uno", "translations": [{"system": "mt", "text": "One"}]}]}


def optional(question):
    return {**question, "required": False}


def stages(*pages):
    return [{"key": f"page{number}", "questions": list(page)} for number, page in enumerate(pages, 1)]


def asking(*pages):
    """A study without items. Each argument is a page's questions."""
    return published(EVERY_KIND, blocks=[{"key": "all", "stages": stages(*pages)}])


def block(*pages, items="a b c", key="reading", shuffle=True):
    trials = [{"key": item, "passage": "p", "translation": "mt"} for item in items.split()]
    shown = [{**stage, "show_translation": True} for stage in stages(*pages)]
    return {"key": key, "shuffle_items": shuffle, "stages": shown, "items": trials}


def with_blocks(*blocks, **settings):
    return published(EVERY_KIND, blocks=list(blocks), stimuli=STIMULI, **settings)


def importer(folder):
    """Return a function that imports a text by command, and gives what was printed."""

    def run(study, text, *options, name="theirs.csv"):
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        printed = io.StringIO()
        call_command("import_responses", study.slug, str(folder / name), *options, stdout=printed)
        return printed.getvalue()

    return run
