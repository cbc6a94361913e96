import os
import sys

from django.core.management import execute_from_command_line
from django.db import DatabaseError

from analysis.errors import InputError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "trustsurvey.settings"
    try:
        execute_from_command_line(["trustsurvey", *sys.argv[1:]])
    except InputError as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database reported: {str(error).strip()}")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        sys.exit(130)
