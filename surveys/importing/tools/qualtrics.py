"""Qualtrics, in its current and legacy layouts, with choice text or numeric values."""

from surveys.importing.tools.record import Meaning, Rule, StatusColumn, Tool

# Its response types, as labels and as codes.
RESPONSE_TYPES = (
    Rule(r".*spam.*|8|9|12|40", Meaning.LEFT_OUT, "spam"),
    Rule(r".*preview|1|17", Meaning.LEFT_OUT, "previews"),
    Rule(r"survey test|synthetic|2|256", Meaning.SIMULATED, "generated"),
    Rule(r".*\bip\b.*|normal|(re)?imported.*|offline|ex|ex offline|0|4|16|32|48|132|", Meaning.NOTHING, ""),
)
CHANNELS = (Rule("preview", Meaning.LEFT_OUT, "previews"), Rule("test", Meaning.SIMULATED, "generated"))
TERMINATIONS = (
    Rule("screened", Meaning.SCREENED_OUT, "screened"),
    Rule("quota met", Meaning.SCREENED_OUT, "over quota"),
)
# What stands under ResponseId in the second and third rows. The second is in the account's language.
ID_CAPTION = r'\{"importid.*|response id|(?!r_)\D*(?<![a-z])id(?![a-z])\D*|identifi\D*'

QUALTRICS = Tool(
    "qualtrics",
    "Qualtrics",
    signs=[{"response id": "", "finished": ""}, {"response id": ID_CAPTION}, {"v1": "response id"}],
    own_columns=(
        r"(start|end|recorded) date|duration \(in seconds\)|status|progress|finished|response (id|set)"
        r"|ip address|distribution channel|user language|recipient (last name|first name|email)|email address"
        r"|external (data )?reference|location (latitude|longitude|accuracy)"
        r"|q_(terminateflag|recaptcha|relevantid|ballotbox|totalduration|datapolicy|duplicate)\w*"
        r"|(?-i:.*_DO(_.*)?|DO-.*)|.*_(first click|last click|page submit|click count)"
    ),
    columns={"participant": ["response id"], "status": ["finished"]},
    further_headings={"response id": ID_CAPTION, "finished": "finished"},
    placeholders=r"v\d+",
    noise=r"-\sselected choice",
    status_columns=[
        StatusColumn("status", RESPONSE_TYPES, otherwise=Meaning.UNKNOWN),
        StatusColumn("distribution channel", CHANNELS),
        StatusColumn("q terminate flag", TERMINATIONS),
    ],
    values_shown_by="finished",
    unanswered="-99",
    typed_apart=r"(?P<question>.+?)(_\d+)?_TEXT",
)
