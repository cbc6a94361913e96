"""Imported and simulated answers belong to a version, so a draft is reviewed and frozen first."""

from surveys.importing.responses import ResponseImport
from surveys.models import Study, Version
from surveys.review.publishing import publish
from workspace.access import RequestUser


def version_for_data(study: Study) -> Version:
    """Return the version for imported and simulated answers. A study never opened is frozen as it is."""
    if study.current_version is None or study.state == Study.State.DRAFT:
        return publish(study, and_open=False)
    return study.current_version


def store_import(checked: ResponseImport, user: RequestUser | None = None) -> None:
    if checked.changes_anything():
        checked.store(version_for_data(checked.study), user)
