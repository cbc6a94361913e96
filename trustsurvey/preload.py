"""Imported once by the process from which jobs are forked, so that none of them has to load all this."""

import gc
import signal
from importlib import import_module

import django
from django.conf import settings

from trustsurvey.garbage import collect_garbage_rarely
from workspace.jobs.process import lower_priority

LIBRARIES = ("numpy", "pandas", "scipy.stats", "matplotlib.figure", "sacrebleu")
ANALYSIS = ("analysis.report.canvas", "analysis.rehearsal.power")

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, with which this process ends.
lower_priority()
collect_garbage_rarely()
django.setup(set_prefix=False)
for name in (settings.ROOT_URLCONF, *LIBRARIES, *ANALYSIS):
    import_module(name)
# Collecting these objects would copy the memory that a job shares with this process.
gc.freeze()
