"""A URL conf with a job that a test steers through files in the data folder."""

import contextlib
import os
import tempfile
import time
from importlib import import_module

from django.conf import settings
from django.contrib import admin, messages
from django.db import transaction

from stimuli.admin.frame import collection_page, to_page
from stimuli.models import Collection
from workspace.jobs import pulses, worker
from workspace.jobs.current import mark_applied
from workspace.jobs.starting import in_background
from workspace.jobs.upkeep import Upkeep
from workspace.progress import progress_bar

pulses.SECONDS_TO_LIVE = 5
worker.SECONDS_BETWEEN_HEARTBEATS = worker.SECONDS_BETWEEN_ROUNDS = 0.3
worker.SECONDS_OF_A_QUICK_JOB = 2


@collection_page("gated/", "gated", under="collection_change")
def gated(request, collection):
    """Notes its process in NAME.pids, waits for NAME.open, and adds the passage NAME once."""
    name = request.POST["name"]

    def add():
        collection.passages.create(key=f"{name} {os.getpid()}")

    def work():
        tempfile.mkdtemp()
        locks = "locks" in request.POST
        with transaction.atomic() if locks else contextlib.nullcontext():
            if locks:
                add()
            with (settings.DATA_FOLDER / f"{name}.pids").open("a") as file:
                print(os.getpid(), file=file)
            with progress_bar("steps", total=100) as bar:
                bar.update(88)
                while not (settings.DATA_FOLDER / f"{name}.open").exists():
                    time.sleep(0.05)
                    bar.update(0)
            with transaction.atomic():
                if not locks:
                    add()
                mark_applied()
        messages.success(request, f"Added {name}.")
        return to_page(collection, "collection_change")

    return in_background(request, "Gated", work, repeatable="once" not in request.POST)


RENAMING = Upkeep(
    lambda: Collection.objects.filter(licence="due").values_list("pk", flat=True),
    lambda pk: Collection.objects.filter(pk=pk).update(licence=f"niceness {os.nice(0)}"),
)

admin.autodiscover()
urlpatterns = import_module("trustsurvey.urls").urlpatterns
