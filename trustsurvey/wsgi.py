"""For any server other than `serve`, such as `runserver`. Each process that loads it also runs jobs."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "trustsurvey.settings")
django.setup(set_prefix=False)

from trustsurvey.lanes import Application  # noqa: E402
from workspace.jobs.worker import Worker  # noqa: E402

application = Application()
Worker(long_jobs=1).start()
