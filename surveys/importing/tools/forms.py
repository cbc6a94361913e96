"""Google Forms and Microsoft Forms. Both head a column with the question's wording, and write labels."""

from surveys.importing.tools.record import Meaning, Rule, StatusColumn, Tool

TIMESTAMP = (
    "timestamp|marca temporal|marca de tiempo|horodateur|horodatage|zeitstempel|carimbo de data/hora"
    "|informazioni cronologiche|tijdstempel|sygnatura czasowa|časová značka|zaman damgası|отметка времени"
    "|タイムスタンプ|时间戳记|時間戳記|타임스탬프|طابع زمني"
)
GOOGLE_FORMS = Tool(
    "google_forms",
    "Google Forms",
    signs=[{TIMESTAMP: ""}],
    first_columns={"timestamp": r"\d{4}/\d\d/\d\d\s.*:\d\d:\d\d.*\s(?-i:[A-Z]{3,4})([+-][\d:]+)?"},
    never="(participant|subject|response)( id)?|id|item",
    own_columns=(
        f"{TIMESTAMP}|email address|username|(total )?score|.*\\[(score|feedback)\\]"
        "|dirección de correo electrónico|adresse e-mail|e-mail-adresse|endereço de e-mail"
    ),
    numbers_rows=True,
    # A row with a word for its time, such as “Total”, was added to the sheet by hand.
    status_columns=[StatusColumn(TIMESTAMP, [Rule(r"|.*\d.*", Meaning.NOTHING, "")], Meaning.UNKNOWN)],
    values="likely labels",
    typed_in_place=True,
)

STARTED = "start time|hora de in[ií]cio|heure de début|startzeit|ora di inizio|begintijd"
COMPLETED = (
    "completion time|hora de (finalización|conclusão)|heure de fin|fertigstellungszeit|ora di completamento"
    "|tijd van voltooien"
)
MICROSOFT_FORMS = Tool(
    "microsoft_forms",
    "Microsoft Forms",
    signs=[{STARTED: "", COMPLETED: ""}],
    never="participant",
    own_columns=(
        f"id|{STARTED}|{COMPLETED}|e mail|name|last modified time|total points|quiz feedback"
        r"|grade posted time|(points|feedback)\s-\s.*|correo electrónico|nombre|adresse de messagerie|nom"
        "|posta elettronica|nome|naam"
    ),
    columns={"participant": ["id"]},
    numbers_rows=True,
    values="likely labels",
    typed_in_place=True,
)
