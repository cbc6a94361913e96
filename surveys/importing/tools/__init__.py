"""One record for each tool whose exports are read as they come. Nothing else in the importer names a tool."""

from analysis.tables import Table
from surveys.importing.tools.experiments import GORILLA, JSPSYCH
from surveys.importing.tools.forms import GOOGLE_FORMS, MICROSOFT_FORMS
from surveys.importing.tools.limesurvey import LIMESURVEY
from surveys.importing.tools.own import OWN_ANSWERS, OWN_TRIALS
from surveys.importing.tools.qualtrics import QUALTRICS
from surveys.importing.tools.record import Tool, fits
from surveys.importing.tools.redcap import REDCAP

NO_TOOL = Tool("none", "No particular tool")
# Those with the surest signs come first.
KNOWN = (
    OWN_TRIALS,
    OWN_ANSWERS,
    QUALTRICS,
    GORILLA,
    JSPSYCH,
    LIMESURVEY,
    MICROSOFT_FORMS,
    REDCAP,
    GOOGLE_FORMS,
)
TOOLS = {tool.key: tool for tool in (NO_TOOL, *KNOWN)}


def recognise(table: Table) -> Tool:
    return next((tool for tool in KNOWN if _wrote(tool, table)), NO_TOOL)


def _wrote(tool: Tool, table: Table) -> bool:
    names = [split_heading(tool, column)[0] for column in table.columns]

    def shows(heading: str, cell: str) -> bool:
        places = [index for index, name in enumerate(names) if fits(heading, name)]
        if not cell:
            return bool(places)
        return any(fits(cell, each) for index in places for each in {row[index] for row in table.rows})

    if shows(tool.never, ""):
        return False
    by_headings = any(all(shows(heading, cell) for heading, cell in sign.items()) for sign in tool.signs)
    return by_headings or has_first_columns(tool, table)


def has_first_columns(tool: Tool, table: Table) -> bool:
    def mostly_fit(index: int, pattern: str) -> bool:
        cells = {row[index] for row in table.rows if row[index].strip()}
        return 2 * sum(1 for cell in cells if fits(pattern, cell)) > len(cells)

    return 0 < len(tool.first_columns) <= len(table.columns) and all(
        mostly_fit(index, pattern) for index, pattern in enumerate(tool.first_columns.values())
    )


def split_heading(tool: Tool, heading: str) -> tuple[str, str]:
    """Return a column's name and its wording."""
    parts = fits(tool.heading, heading)
    return (parts["name"], parts["wording"]) if parts else (heading, heading)
