"""CPU time for the Design page, the review and publishing of a very large draft. The study is made up.

python -m benchmarks.drafts [--items 2000] [--conditions 24] [--variants 2]
"""

import argparse
import gc
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

import django

from tests.rig import print_table
from trustsurvey.garbage import collect_garbage_rarely

SYSTEMS = ("first", "second", "third")


def large_study(items: int, conditions: int, variants: int) -> dict[str, object]:
    """Each group rates every item, shuffled. The first `variants` conditions have their own translations."""
    keys = [f"c{number}" for number in range(conditions)]
    passages, rows = [], []
    for item in range(items):
        texts = [{"system": name, "text": f"Here is the {name} sentence {item}. " * 6} for name in SYSTEMS]
        passages.append({"key": f"p{item}", "source": f"Voilà la phrase {item}. " * 8, "translations": texts})
        own = [
            {"condition": key, "translation": SYSTEMS[1 + at % 2]} for at, key in enumerate(keys[:variants])
        ]
        rows.append({"key": f"i{item}", "passage": f"p{item}", "translation": SYSTEMS[0], "variants": own})
    question = {
        "key": "trust",
        "text": "Do you trust it?",
        "options": ["No", "Little", "Some", "Much", "Fully"],
    }
    stage = {"key": "rate", "show_source": True, "show_translation": True, "questions": [question]}
    return {
        "format": 1,
        "slug": "large",
        "title": "Large",
        "consent": "Do you agree?",
        "conditions": [{"key": key} for key in keys],
        "blocks": [{"key": "main", "shuffle_items": True, "stages": [stage], "items": rows}],
        "scores": [{"key": "mean_trust", "kind": "mean", "question": "trust"}],
        "exclusion_rules": [{"key": "straight", "kind": "straight_lining"}],
        "comparisons": [{"key": "by_group", "kind": "groups", "score": "mean_trust"}],
        "stimuli": {"passages": passages},
    }


def cpu_seconds(work: Callable[[], object]) -> str:
    gc.collect()  # What earlier work left behind is not this work's cost.
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.2f}"


def measure(options: argparse.Namespace) -> None:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from surveys.admin.frame import page_url
    from surveys.draft.drafts import whole_draft
    from surveys.models import Question, Study
    from surveys.models.documents import as_document
    from surveys.review.checks import review
    from surveys.review.publishing import publish
    from surveys.studyfile.loading import load
    from surveys.versions.freezing import freeze

    call_command("migrate", verbosity=0)
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(User.objects.create_superuser("researcher"))
    # A small study first, so that no figure includes an import or compiling a template.
    for size in ((3, 2, 1), (options.items, options.conditions, options.variants)):
        study = load(as_document(large_study(*size) | {"slug": f"items-{size[0]}"}))

        def design_page(study: Study = study) -> None:
            assert client.get(page_url(study, "overview")).status_code == 200

        rows = [
            ["Fetching the draft", cpu_seconds(partial(whole_draft, study))],
            ["Freezing it", cpu_seconds(partial(freeze, whole_draft(study)))],
            ["Design page", cpu_seconds(design_page)],
            ["Review", cpu_seconds(partial(review, study))],
            ["Publishing, with its review", cpu_seconds(partial(publish, study))],
            ["Design page, once published", cpu_seconds(design_page)],
        ]
        # A version that this process has not read yet, as a job's has not.
        Question.objects.update(text=f"Do you trust {study.slug}?")
        study.participants.create(version=publish(study), group="c0", code=study.slug, token=study.slug)
        Question.objects.update(text=f"Do you believe {study.slug}?")
        rows.append(["Publishing a change over answers", cpu_seconds(partial(publish, study, pool=True))])
    print_table(["Work", "CPU s"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--conditions", type=int, default=24)
    parser.add_argument("--variants", type=int, default=2, help="For each item, up to one a condition.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(TRUSTSURVEY_DATA=folder, DJANGO_SETTINGS_MODULE="trustsurvey.settings")
        django.setup()
        collect_garbage_rarely()
        measure(options)


if __name__ == "__main__":
    main()
