"""Who works on a study. Its own collection follows each change."""

from typing import Any

from django.db import transaction

from analysis.errors import InputError
from surveys.models import Study
from surveys.recruiting.log import log
from workspace.access import Shared

ROLES = {"analyst": "Analyst (read only)", "editor": "Editor", "owner": "Owner"}


def members(study: Study) -> list[tuple[Any, str]]:
    by_role = {
        "owner": [study.owner] if study.owner else [],
        "editor": study.editors.order_by("username"),
        "analyst": study.analysts.order_by("username"),
    }
    return [(person, role) for role, people in by_role.items() for person in people]


@transaction.atomic
def set_role(study: Study, person: Any, role: str, user: Any) -> str:
    """An empty role removes them. A new owner leaves the one before as an editor."""
    if person == study.owner:
        raise InputError(f"{person} owns the study. To change that, make someone else its owner.")
    former_owner = study.owner if role == "owner" else None
    for shared in filter(None, (study, study.collection)):
        _assign(shared, person, role)
        if former_owner:
            _assign(shared, former_owner, "editor")
    action = f"Gave {person} the role of {role}" if role else f"Removed {person} from the team"
    return log(study, user, action).action


def _assign(shared: Shared, person: Any, role: str) -> None:
    for name, people in {"editor": shared.editors, "analyst": shared.analysts}.items():
        (people.add if role == name else people.remove)(person)
    if role == "owner" or shared.owner == person:
        shared.owner = person if role == "owner" else None
        shared.save(update_fields=["owner"])
