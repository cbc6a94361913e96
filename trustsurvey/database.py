"""Whether the database is ready, and what to say when it is not."""

from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from analysis.errors import InputError


def description() -> str:
    """Names the database for a message, without its password."""
    config = connection.settings_dict
    if connection.vendor == "sqlite":
        return str(config["NAME"])
    place = ":".join(str(part) for part in (config["HOST"], config["PORT"]) if part)
    return f"PostgreSQL “{config['NAME']}”" + (f" at {place}" if place else "")


def require_migrated() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError(
            f"The database ({description()}) is new or out of date. Run `trustsurvey migrate` first."
        )


def explain(error: Error) -> str:
    """A message for a database error, which advises migrating if that is the cause."""
    cause = str(error).strip().partition("\n")[0]
    try:
        connection.close()
        require_migrated()
    except InputError as advice:
        return str(advice)
    except Error:
        return f"Cannot use the database ({description()}): {cause}"
    return f"The database ({description()}) reported: {cause}"
