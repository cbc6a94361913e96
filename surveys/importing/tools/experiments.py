"""Gorilla and jsPsych, which log a row for each event."""

from surveys.importing.tools.record import Meaning, Rule, Tool

GORILLA = Tool(
    "gorilla",
    "Gorilla",
    signs=[{"participant (private|public) id": ""}],
    own_columns=(
        r"event index|(utc|local) (timestamp|timezone|date.*)|experiment (id|version)|tree node key"
        r"|repeat key|schedule id|participant .+|checkpoint.*|room (id|order)|task (name|version)"
        r"|(branch|order)-\w+|randomise.*"
        r"|(current )?spreadsheet( name| row)?|trial number|screen( number| name| id| counter)?"
        r"|zone (name|type)|reaction (time|onset)|response (type|onset|duration)|attempt|(in)?correct"
        r"|dishonest|[xy] coordinate|timed out|display|page( counter)?|question( key)?|key|tag|context"
        r"|(component|object) (name|number|id)|(absolute|onset|clock) .*time|.*quantised|end questionnaire"
    ),
    columns={
        "participant": ["participant private id"],
        "recruiter_id": ["participant public id"],
        "status": ["participant status"],
        "group": [r"randomiser-\w+"],
        "item": ["spreadsheet: item( id)?"],
        "position": ["trial number"],
        "milliseconds": ["reaction time"],
        "question": ["question key", "object name", "zone name"],
        "part": ["key"],
        "wording": ["question"],
        "answer": ["response"],
    },
    respellings=[(r"\sobject-\d+\s(response|value)$", ""), (r"\[value\]$", ""), (r"\s\[(.*)\]$", r"_\1")],
    other_rows={
        "event index": "end of file",
        "question key": "(begin|end) questionnaire|.*-quantised",
        "key": ".*quantised",
        "trial number": "(begin|end) task",
        "response type": "action|info|continue|too early|timed out",
        "zone type": "continue.*|content.*|fixation|timelimit.*",
    },
    logs_every_screen=True,
    status_rules=[
        Rule("complete", Meaning.FINISHED, "complete"),
        Rule("live|rejected.*time.*", Meaning.INCOMPLETE, "live or out of time"),
        Rule("rejected.*", Meaning.SCREENED_OUT, "rejected"),
    ],
    values="likely labels",
    unanswered="(?-i:BLIND|BLINDED)",
)

JSPSYCH = Tool(
    "jspsych",
    "jsPsych",
    signs=[{"trial type": "", "trial index": ""}],
    own_columns=(
        "trial (type|index)|time elapsed|internal node id|plugin version|rt|stimulus|question order|success"
        "|timeout|failed (images|audio|video)|view history|slider start|responses?|button pressed|key press"
    ),
    columns={
        "participant": ["participant", "subject( id)?", "run id"],
        "position": ["position", "trial index"],
        "milliseconds": ["rt"],
        "answer": ["response", "responses"],
    },
    logs_every_screen=True,
    default_names=r"(P\d+_)?Q\d+",
    repeats_under="trial index",
    counts_from_zero={"trial type": "survey-likert|.*button-response"},
)
