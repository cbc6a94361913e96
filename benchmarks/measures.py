"""CPU time of the Results page for each task with measures, with the cache empty and filled.

python -m benchmarks.measures [post-editing correction typing-prediction] [--people 100]

The participants are simulated. The post-editors work on paragraphs of about 65 words.
"""

import argparse
import sys
import time
from collections.abc import Callable

from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from tests.rig import print_table
from tests.rig.scratch import scratch_site

EXAMPLES = ["post-editing", "correction", "typing-prediction", "quality-scores", "reliance"]
SENTENCES_A_PARAGRAPH = 5


def lengthen(passages: list[dict]) -> None:
    """Join each of the example's sentences with the next ones. The first is for practice."""
    sentences = passages[1:]
    paragraphs = []
    for start, passage in enumerate(sentences):
        parts = (sentences * 2)[start : start + SENTENCES_A_PARAGRAPH]
        texts = {name: " ".join(part[name] for part in parts) for name in ("source", "reference")}
        translations = [
            {**translation, "text": " ".join(part["translations"][place]["text"] for part in parts)}
            for place, translation in enumerate(passage["translations"])
        ]
        paragraphs.append({**passage, **texts, "translations": translations})
    passages[1:] = paragraphs


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def figures(name: str, people: int, client: Client) -> list[str]:
    from surveys.measures.filling import fill, unmeasured_studies
    from surveys.models import Measured
    from surveys.review.publishing import publish
    from surveys.studyfile.loading import load, read_study_file

    document = read_study_file(name)
    if name == "post-editing":
        lengthen(document["stimuli"]["passages"])
    study = load(document)
    publish(study)
    call_command("simulate", study.slug, n=people, stdout=sys.stderr)

    def page() -> None:
        if client.get(reverse("admin:study_results", args=[study.pk])).status_code != 200:
            sys.exit("The results page failed.")

    cold, warm = cpu_seconds(page), cpu_seconds(page)
    Measured.objects.filter(participant__study=study).delete()
    filling, finding = cpu_seconds(lambda: fill(study)), cpu_seconds(unmeasured_studies)
    return [name, f"{cold:.2f}", f"{warm:.2f}", f"{filling:.2f}", f"{finding:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("examples", nargs="*", default=EXAMPLES)
    parser.add_argument("--people", type=int, default=100)
    options = parser.parse_args()
    with scratch_site(load_django=True):
        from django.contrib.auth.models import User

        client = Client(headers={"host": "localhost"})
        client.force_login(User.objects.create_superuser("benchmark"))
        rows = [figures(name, options.people, client) for name in options.examples]
    print_table(["Example", "Page, cache empty", "Page, cache filled", "Filling", "Finding work"], rows)
    print("The first page also imports the numerical libraries.")


if __name__ == "__main__":
    main()
