"""A participant keeps their own version's key for their group. Its tally has the group's newest key."""

from collections.abc import Iterable, Mapping

from django.db.models import Q

from analysis.spec.design import Group, unused_identity
from surveys.models import Study, Version
from surveys.models.versions import group_outlines


class GroupNames:
    """The names of one cohort's groups, in all of its versions."""

    def __init__(self, study: Study, cohort: int, alias: str | None = None) -> None:
        versions = Version.objects.using(alias).filter(study=study.pk, cohort=cohort).order_by("-number")
        # By version, newest first: each key's identity.
        self._identities = {
            pk: _by_key(group_outlines(digest)) for pk, digest in versions.values_list("pk", "digest")
        }
        # The name of each group's tally, by identity.
        self.newest = _newest_names(self._identities.values())

    def of(self, version_id: int, key: str) -> str:
        """Return the newest name of the group that had this key in that version."""
        identity = self._identities.get(version_id, {}).get(key)
        return self.newest[identity] if identity else key

    def members(self, name: str) -> Q:
        """Select the participants of the group whose newest name this is."""
        members = Q(pk__in=[])
        for version_id, identities in self._identities.items():
            for key, identity in identities.items():
                if self.newest[identity] == name:
                    members |= Q(version=version_id, group=key)
        return members

    def renamed_by(self, groups: Iterable[Group]) -> dict[str, str]:
        """Return the new name of each tally that a next version with these groups would rename."""
        after = _newest_names([_by_key(groups), *self._identities.values()])
        return {name: after[identity] for identity, name in self.newest.items() if after[identity] != name}


def _by_key(groups: Iterable[Group]) -> dict[str, str]:
    return {group.key: group.identity for group in groups}


def _newest_names(newest_first: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """A group that was removed keeps its last key, numbered if another group has taken that since."""
    names: dict[str, str] = {}
    for identities in newest_first:
        for key, identity in identities.items():
            if identity not in names:
                names[identity] = unused_identity(key, names.values())
    return names
