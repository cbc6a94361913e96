"""What each recruiting service puts in a study link, and how it takes people back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote


@dataclass(frozen=True)
class Profile:
    name: str
    id_parameter: str
    # The placeholders that the researcher pastes into the service, by parameter.
    placeholders: dict[str, str] = field(default_factory=dict)
    extra_parameters: tuple[str, ...] = ()
    # Where an ending with a code but no address of its own leads.
    code_url: str = ""


PROFILES = {
    "prolific": Profile(
        "Prolific",
        "PROLIFIC_PID",
        {name: "{{%" + name + "%}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")},
        ("STUDY_ID", "SESSION_ID"),
        "https://app.prolific.com/submissions/complete?cc={code}",
    ),
    "connect": Profile("CloudResearch Connect", "participantId", {}, ("assignmentId", "projectId")),
    "sona": Profile("SONA", "id", {"id": "%SURVEY_CODE%"}),
    "panel": Profile("Another panel", "id"),
}

LONGEST_PARAMETER = 200
# Placeholders are written with braces, brackets, percent signs and the like, which no service's IDs contain.
PLAUSIBLE_ID = re.compile(rf"[A-Za-z0-9_.@+=:~/|-]{{1,{LONGEST_PARAMETER}}}")


def fill_url(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{([\w.-]+)\}", lambda name: quote(values.get(name[1], ""), safe=""), template)
