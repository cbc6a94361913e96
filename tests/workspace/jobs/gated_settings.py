"""Settings for a real server that also has the pages in `gated`."""

from trustsurvey.settings import *  # noqa: F403

ROOT_URLCONF = "tests.workspace.jobs.gated"
UPKEEP = ["tests.workspace.jobs.gated.RENAMING"]
# These jobs need no numerical library.
JOBS_PRELOAD = "tests.workspace.jobs.gated_preload"
