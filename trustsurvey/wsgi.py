import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "trustsurvey.settings")
django.setup(set_prefix=False)

from trustsurvey.lanes import Application  # noqa: E402

application = Application()
