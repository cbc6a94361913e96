"""A backup is gzipped JSON lines: a header, then each table's heading and rows, then the number of rows."""

import gzip
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.db.migrations.loader import MigrationLoader

from analysis.errors import InputError

FORMAT = 1
OWN_APPS = ("workspace", "stimuli", "surveys")
# Every backup names migrations of these. One made before `workspace` had tables names none of it.
FIRST_APPS = {"stimuli", "surveys"}
LONGEST_LINE = 128 * 2**20
# Logins, lockouts and uploads that wait for confirmation mean nothing in another place or time.
PASSING = ("sessions.", "axes.", "workspace.Upload", "stimuli.Upload")


class Header(msgspec.Struct):
    trustsurvey_backup: int
    made_by: str = ""
    made_at: datetime | None = None
    migrations: list[str] = []
    # Only a key that was generated in the data folder. One from the environment stays with its owner.
    secret_key: str = ""


class Table(msgspec.Struct):
    model: str
    fields: list[str]


Line = Table | list[Any] | int


def kept_models(registry: Any = apps) -> dict[str, Any]:
    models = {model._meta.label: model for model in registry.get_models(include_auto_created=True)}
    return {name: m for name, m in models.items() if not (name.startswith(PASSING) or m._meta.proxy)}


def heading(model: Any) -> Table:
    return Table(model._meta.label, sorted(field.attname for field in model._meta.concrete_fields))


def own_migrations() -> list[str]:
    known = MigrationLoader(None).disk_migrations
    return sorted(f"{app}.{name}" for app, name in known if app in OWN_APPS)


def read_header(path: Path) -> Header | None:
    """None if the file is not a backup."""
    try:
        with gzip.open(path) as file:
            return msgspec.json.decode(file.readline(2**20), type=Header)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, msgspec.DecodeError, RecursionError):
        return None


def read_lines(path: Path) -> Iterator[Line]:
    decode = msgspec.json.Decoder(Line).decode
    try:
        with gzip.open(path) as file:
            file.readline()
            yield from map(decode, iter(lambda: file.readline(LONGEST_LINE), b""))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, msgspec.DecodeError, RecursionError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged, so nothing was restored: {str(cause).partition(chr(10))[0]}")
