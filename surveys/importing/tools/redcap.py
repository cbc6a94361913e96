"""REDCap, raw or with labels. A record has a further row for each event and each repeated instrument."""

from surveys.importing.tools.record import Meaning, Rule, StatusColumn, Tool

COMPLETE = r".+_complete|complete\?"
INSTANCE = "(redcap )?repeat instance"
EVENT = "(redcap )?event name"
# One complete instrument does not make a complete record.
FORM_STATUSES = (
    Rule("0|incomplete", Meaning.INCOMPLETE, "incomplete form"),
    Rule("1|unverified", Meaning.INCOMPLETE, "unverified form"),
    Rule("2|complete|", Meaning.NOTHING, ""),
)

REDCAP = Tool(
    "redcap",
    "REDCap",
    signs=[
        {r"redcap_\w+|repeat instrument|.+\(choice=.*\)|\w+___\w+": ""},
        {COMPLETE: "2|complete"},
        {COMPLETE: "", "record id": ""},
    ],
    never="participant",
    own_columns=(
        rf"{COMPLETE}|{INSTANCE}|{EVENT}|redcap_\w+|repeat instrument|survey (identifier|timestamp)"
        r"|data access group|\w+_timestamp"
    ),
    columns={"participant": [0], "item": ["item", INSTANCE], "position": [INSTANCE], "phase": [EVENT]},
    # The minus of a checkbox's code becomes a fourth underscore.
    respellings=[(r"____(\d+)$", r"_m\1")],
    noise="choice=",
    repeats_under=f"{INSTANCE}|{EVENT}",
    status_columns=[StatusColumn(COMPLETE, FORM_STATUSES, otherwise=Meaning.UNKNOWN, ends_a_form=True)],
    values_shown_by=COMPLETE,
    fills_unreached=True,
)
