import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command

from tests.rig.timing import manage


@contextmanager
def scratch_site(database: str = "", *, load_django: bool = False) -> Iterator[Path]:
    """A folder with a migrated database, which this process's commands then use."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="trustsurvey.settings", TRUSTSURVEY_DATA=folder, DATABASE_URL=database
        )
        if load_django:
            django.setup()
            call_command("migrate", verbosity=0)
            from tests.jobs import run_jobs_at_once

            run_jobs_at_once()
        else:
            manage("migrate")
        yield Path(folder)
