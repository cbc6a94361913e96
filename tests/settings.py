import atexit
import os
import shutil
import tempfile

os.environ["TRUSTSURVEY_DATA"] = tempfile.mkdtemp(prefix="trustsurvey-tests-")
atexit.register(shutil.rmtree, os.environ["TRUSTSURVEY_DATA"], ignore_errors=True)

from trustsurvey.settings import *  # noqa: E402, F403
from trustsurvey.settings import ASSETS, DATA_FOLDER, DATABASES, TEMPLATES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in real use: threads cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "test.sqlite3")}

# The templates of the tests' own plug-ins.
TEMPLATES[0]["DIRS"].append(ASSETS / "tests" / "data" / "plugins")

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Fixed, so that no edit to a script can put into a page the digits that a test of leaks looks for.
STATIC_URL = "/static/"
WHITENOISE_AUTOREFRESH = True
