"""The settings that reach participants without publishing. A file changes them only on request."""

from surveys.models import Ending, Study
from surveys.studyfile.validating import UnsavedStudy

ENDING_FIELDS = ("text", "code", "url")


def differing_live_settings(study: Study, unsaved: UnsavedStudy) -> list[str]:
    """Return the names of the live settings that the file gives otherwise than the study has them."""
    names = [name for name in Study.LIVE_FIELDS if getattr(study, name) != getattr(unsaved.study, name)]
    stored = {ending.kind: ending for ending in study.endings.all()}
    given = {ending.kind: ending for ending in unsaved.rows(Ending)}
    for kind in Ending.Kind.values:
        for name in ENDING_FIELDS:
            before, after = (getattr(endings.get(kind), name, "") for endings in (stored, given))
            if before.replace("\r\n", "\n") != after:
                names.append(f"the {name} of ending {kind}")
    return names
