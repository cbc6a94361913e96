"""LimeSurvey, with codes, wordings or both as headings, and with answer codes or full answers.

Its own headings are in the language of the export.
"""

from surveys.importing.tools.record import OTHER, Meaning, Rule, Tool
from surveys.questions.cells import NTH_OPTION

ID = "id|response id|antwort id|id de (la )?r[eé]s?p[a-zó]+|id (da resposta|risposta)|(antwoord|respons) id"
SUBMITTED = (
    "submit date|date submitted|datum abgeschickt|date de soumission|fecha de envío|data de (envio|submissão)"
    "|data invio|datum verzonden"
)
LAST_PAGE = "last page|letzte seite|dernière page|última página|ultima pagina|laatste pagina"
LANGUAGE = "start (language|sprache|taal)|langue de départ|(lenguaje|idioma) inicial|lingua iniziale"
OTHERS = (
    "seed|token|access code|start date|date stamp|date started|date last action|ip addr(ess)?|ref(errer)? url"
    r"|quota exit|interview time|total time|group time.*|question time.*|(g\d+)?q\d+time"
    "|zufalls.*startwert|datum (gestartet|letzte aktivität)|ip adresse|zugangs(code|schlüssel)"
    "|tête de série|date de (lancement|la dernière action)|adresse ip|code d.accès"
    "|semilla|fecha de (inicio|la última acción)|dirección ip|semente|seme"
)
DATE = r"\d+[-/.]\d+[-/.]\d+.*|\d{5}([.,]\d+)?"

LIMESURVEY = Tool(
    "limesurvey",
    "LimeSurvey",
    signs=[{ID: "", SUBMITTED: ""}, {LAST_PAGE: "", ID: ""}, {LANGUAGE: "", ID: ""}],
    first_columns={
        "id": r"\d+",
        "submitdate": DATE,
        "lastpage": r"-?\d+",
        "startlanguage": r"[a-z]{2,3}(-[\w-]+)?",
        "seed": r"\d{6,10}",
    },
    never="participant",
    own_columns="|".join([ID, SUBMITTED, LAST_PAGE, LANGUAGE, OTHERS]),
    columns={"participant": [ID], "status": [SUBMITTED], "seconds": ["interview time|total time"]},
    heading=r"(?P<name>[a-z]\w*(\[\w+\])*)\.[\s_](?P<wording>.*)",
    # Subquestions are SQ001, SQ002 and so on, unless they were renamed.
    respellings=[(r"[\[_]SQ0*(\d+)\]?$", r"_\1"), (r"\[(\w+)\]", r"_\1")],
    noise=r"(?<=\[)(rank|rang|ranking|clasificación|classement)(?= \d)",
    status_rules=[
        Rule(f"{DATE}|y", Meaning.FINISHED, "submitted"),
        Rule("|n|n/?a", Meaning.INCOMPLETE, "not submitted"),
    ],
    # Answer codes are A1 or AO01 and so on, unless they were changed.
    rewordings=[(r"AO?0*(\d+)", NTH_OPTION.format(r"\1")), ("-oth-", "Other"), (r"n\. v\.|n\.v\.t\.", "")],
    typed_apart=rf"(?P<question>.+?)\s*\[{OTHER}\]",
    columns_are_ranks=True,
)
