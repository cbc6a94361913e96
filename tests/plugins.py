"""Kinds of question that exist only in the tests, installed as if their folders had been dropped in."""

from contextlib import contextmanager
from unittest import mock

from django.conf import settings
from django.db import transaction
from django.test import override_settings

import surveys.questions
from surveys.plugins import discover
from surveys.review.checks import review
from surveys.studyfile.loading import load, read_study_file
from tests.rig import ROOT

PLUGINS = ROOT / "tests" / "data" / "plugins"
THROWAWAY_KINDS = {name: PLUGINS / "questions" / name for name in ("constant_sum", "stars")}


@contextmanager
def throwaway_kinds():
    static = [*settings.STATICFILES_DIRS, ("questions/stars", THROWAWAY_KINDS["stars"] / "static")]
    folders = [*surveys.questions.__path__, str(PLUGINS / "questions")]
    installed = surveys.questions.question_kinds()
    with (
        mock.patch.object(surveys.questions, "__path__", folders),
        mock.patch.dict(installed, discover("surveys.questions")),
        override_settings(STATICFILES_DIRS=static),
    ):
        yield


def example_designs(own_examples):
    """Freezes the examples that have a task, and the plug-ins' own that match the pattern. Stores nothing."""
    files = [path for path in sorted(settings.EXAMPLES.glob("*.yaml")) if "tasks:" in path.read_text()]
    files += sorted(settings.SURVEYS.glob(own_examples))
    with transaction.atomic():
        designs = [review(load(read_study_file(str(path)), replace=True)).design for path in files]
        transaction.set_rollback(True)
    return designs
