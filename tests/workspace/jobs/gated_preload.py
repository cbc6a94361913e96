from importlib import import_module

import django

django.setup()
import_module("tests.workspace.jobs.gated")
