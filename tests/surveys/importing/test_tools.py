"""Each tool's export, written by hand after its documentation or source."""

import io
import json
import zipfile

import pytest

from analysis.errors import InputError
from analysis.tables import File
from tests.studies import published
from tests.surveys.exporting.helpers import TWO_GROUPS, exported, import_file, picked
from tests.surveys.importing.helpers import (
    ADULT,
    SCREENING,
    TRUST,
    USES,
    asking,
    block,
    optional,
    with_blocks,
)

QUALTRICS_TEXT = """
    Status,Finished,ResponseId,adult,Q2
    Response Type,Finished,Response ID,Adult?,Do you trust it? - Selected Choice
    IP Address,True,R_1,Yes,Low
    Spam,True,R_2,Yes,High
    Survey Preview Spam,True,R_3,Yes,High
    Survey Preview,True,R_4,Yes,High
    IP Address,True,R_5,No,
    Imported,False,R_6,Yes,
"""
QUALTRICS_NUMERIC = """
    V1,V2,V3,adult,Q2
    ResponseID,Status,Finished,Adult?,Do you trust it?
    R_1,0,1,1,1
    R_2,8,1,1,3
    R_3,9,1,1,3
    R_4,1,1,1,3
    R_5,0,1,2,
    R_6,4,0,1,-99
"""


def stored(study, names):
    return picked(exported(study), f"participant status {names}")


@pytest.mark.parametrize("text", [QUALTRICS_TEXT, QUALTRICS_NUMERIC])
def test_qualtrics_spam_and_previews_are_counted_and_a_screen_out_is_no_finisher(run_import, text):
    study = asking([SCREENING], [TRUST])
    printed = run_import(study, text)
    expected = [("R_1", "complete", "1"), ("R_5", "screened_out", ""), ("R_6", "incomplete", "")]
    assert stored(study, "trust") == expected
    assert "Qualtrics previews left out: 1.\nQualtrics spam left out: 2." in printed


def test_how_a_status_is_read_can_be_changed(run_import):
    study = asking([SCREENING], [TRUST])
    run_import(study, QUALTRICS_TEXT, "--status", "spam=nothing", "--status", "unfinished=left_out")
    assert [row["participant"] for row in exported(study)] == ["R_1", "R_2", "R_3", "R_5"]


def test_an_unknown_response_type_is_never_taken_for_a_real_one(run_import):
    with pytest.raises(InputError, match="line 4: the status “Correo basura” is unknown"):
        run_import(asking([SCREENING], [TRUST]), QUALTRICS_TEXT.replace("Spam,", "Correo basura,", 1))


def test_qualtrics_own_flag_marks_a_screen_out(run_import):
    study = asking([ADULT], [TRUST])
    run_import(study, "Finished,ResponseId,adult,trust,Q_TerminateFlag\nTrue,R_1,No,,Screened\n")
    assert stored(study, "adult") == [("R_1", "screened_out", "2")]


@pytest.mark.django_db
def test_a_zipped_download_in_utf_16_gives_the_same():
    text = "\n".join(line.strip() for line in QUALTRICS_TEXT.strip().splitlines()).replace(",", "\t")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("Survey_March 2.tsv", text.encode("utf-16"))
    study = asking([SCREENING], [TRUST])
    import_file(study, File("Survey.zip", data.getvalue()))
    assert [row["status"] for row in exported(study)] == ["complete", "screened_out", "incomplete"]


@pytest.mark.parametrize(
    ("header", "low", "mid", "yes", "no", "unseen"),
    [
        ("id,submitdate,lastpage,trust,uses[SQ001],uses[SQ002]", "Low", "Mid", "Sí", "No", "N/A"),
        ("id,submitdate,lastpage,trust,uses_SQ001,uses_SQ002", "AO01", "A2", "Y", "", ""),
        (
            "Response ID,Date submitted,Last page,Do you trust it?,"
            '"What for? [Work, mostly]",What for? [Travel]',
            *("Low", "Mid", "Yes", "No", "N/A"),
        ),
        (
            "Antwort ID,Datum Abgeschickt,Letzte Seite,Do you tr.. ,"
            '"What for? [Work, m.. ]",What for? [Travel]',
            *("Low", "Mid", "Ja", "Nein", "N. v."),
        ),
        (
            "id. Response ID,submitdate. Date submitted,lastpage. Last page,G01Q01. Do you trust it?,"
            '"G01Q02[a]. What for? [Work, mostly]",G01Q02[b]. What for? [Travel]',
            *("A1", "A2", "Y", "", ""),
        ),
    ],
)
def test_limesurvey_gives_the_same_under_each_export_option(run_import, header, low, mid, yes, no, unseen):
    study = asking([TRUST, optional(USES)])
    rows = [f"1,2026-03-02 10:04:11,2,{low},{yes},{no}", f"2,,1,{mid},{no},{yes}", f"3,,,,{unseen},{unseen}"]
    run_import(study, "\n".join([header, *rows]))
    assert stored(study, "trust uses_1 uses_2") == [
        ("1", "complete", "1", "1", "0"),
        ("2", "incomplete", "2", "0", "1"),
        ("3", "incomplete", "", "", ""),
    ]


def test_limesurvey_has_a_column_for_each_rank_and_letters_for_yes_and_no(run_import):
    ranking = {"key": "best", "kind": "ranking", "text": "Rank", "options": ["Tea", "Coffee", "Water"]}
    study = asking([ADULT, ranking])
    run_import(study, "id,lastpage,adult,best[1],best[2],best[3]\n1,1,N,2,3,1\n2,1,Y,Water,Tea,Coffee\n")
    assert picked(exported(study), "adult best_1 best_2 best_3") == [
        ("2", "3", "1", "2"),
        ("1", "2", "3", "1"),
    ]


def test_a_word_for_an_answer_can_be_given(run_import):
    study = asking([USES])
    run_import(study, "participant,uses_1,uses_2\na,Bai,Ez\n", "--map-answer", "1=Bai", "0=Ez")
    assert stored(study, "uses_1 uses_2") == [("a", "complete", "1", "0")]


GRID = [{**TRUST, "key": "news", "text": "News"}, {**TRUST, "key": "law", "text": "Contracts"}]


@pytest.mark.parametrize(
    "text",
    [
        """
        Timestamp,Email Address,What for?,How far? [News],How far? [Contracts]
        3/2/26 10:04,a@example.org,"Work, mostly, Travel",High,Low
        3/2/26 10:04,b@example.org,Travel,Mid,Mid
        """,
        """
        ID,Start time,Completion time,Email,Name,What for?\u00a0,News,Contracts
        1,3/2/26 10:01,3/2/26 10:04,anonymous,,"Work, mostly;Travel;",High,Low
        2,3/2/26 10:02,3/2/26 10:04,anonymous,,Travel;,Mid,Mid
        """,
    ],
)
def test_forms_are_matched_by_wording_with_their_lists_and_grids(run_import, text):
    study = asking([USES, *GRID])
    assert "left out" not in run_import(study, text)
    assert stored(study, "uses_1 uses_2 news law") == [
        ("1", "complete", "1", "1", "3", "1"),
        ("2", "complete", "0", "1", "2", "2"),
    ]


def test_a_number_in_a_form_is_the_label_and_not_the_code(run_import):
    study = asking([{**TRUST, "options": ["0", "1", "Fully"]}])
    run_import(study, "Timestamp,Do you trust it?\n3/2/26 10:04,1\n")
    assert stored(study, "trust") == [("1", "complete", "2")]
    with pytest.raises(InputError, match="“2” is not among the options"):
        run_import(study, "Timestamp,Do you trust it?\n3/2/26 10:04,2\n")


@pytest.mark.parametrize("second", ["Do you trust it?", "Do you trust it?2"])
def test_a_repeated_wording_is_matched_in_order_only_on_request(run_import, second):
    study = with_blocks(block([TRUST], items="a b"))
    text = f"Timestamp,Do you trust it?,{second}\n3/2/26 10:04,High,Low\n"
    with pytest.raises(InputError, match="--repeated-wordings in_order"):
        run_import(study, text)
    run_import(study, text, "--repeated-wordings", "in_order")
    assert stored(study, "a_trust b_trust") == [("1", "complete", "3", "1")]


@pytest.mark.parametrize(
    "text",
    [
        """
        record_id,main_timestamp,trust,uses___1,uses____1,main_complete,office_complete
        7,2026-03-02 10:04:11,3,0,1,2,0
        8,[not completed],1,1,0,0,0
        """,
        """
        Record ID,Do you trust it?,"What for? (choice=Work, mostly)",What for? (choice=Travel),Complete?
        7,High,Unchecked,Checked,Complete
        8,Low,Checked,Unchecked,Incomplete
        """,
    ],
)
def test_redcap_is_read_raw_or_with_labels_and_only_the_studys_forms_must_be_complete(run_import, text):
    study = asking([TRUST, {**USES, "codes": [1, -1]}])
    run_import(study, text)
    expected = [("7", "complete", "3", "0", "1"), ("8", "incomplete", "1", "1", "0")]
    assert stored(study, "trust uses_1 uses_m1") == expected


def test_redcaps_repeating_instrument_gives_trials(run_import):
    study = with_blocks(
        {"key": "first", "stages": [{"key": "s", "questions": [ADULT]}]}, block([TRUST], items="a b")
    )
    text = """
        record_id,redcap_repeat_instrument,redcap_repeat_instance,adult,intro_complete,item,trust,rating_complete
        7,,,1,2,,,
        7,rating,1,,,b,3,2
        7,rating,2,,,a,1,2
    """
    run_import(study, text)
    assert stored(study, "adult a_trust b_trust") == [("7", "complete", "1", "1", "3")]
    assert picked(exported(study, "trials"), "item item_position") == [("b", "1"), ("a", "2")]


@pytest.mark.parametrize(
    "text",
    [
        """
        Event Index,Participant Private ID,Participant Status,Question Key,Response
        1,7001,complete,BEGIN QUESTIONNAIRE,
        2,7001,complete,trust,High
        3,7001,complete,trust-quantised,3
        4,7001,complete,uses-2,Travel
        5,7001,complete,END QUESTIONNAIRE,5120
        1,7002,live,trust,1
        END OF FILE
        """,
        """
        Event Index,Participant Private ID,Participant Status,Question,Response Type,Key,Response,Object Name
        1,7001,complete,,info,,BEGIN,
        2,7001,complete,Do you trust it?,action,value,Low,Rating Scale
        3,7001,complete,Do you trust it?,response,value,High,Rating Scale
        4,7001,complete,Do you trust it?,response,quantised,3,Rating Scale
        5,7001,complete,What for?,response,"Work, mostly",0,Multiple Choice
        6,7001,complete,What for?,response,Travel,1,Multiple Choice
        1,7002,live,Do you trust it?,response,value,Low,Rating Scale
        END OF FILE,,,,,,,
        """,
    ],
)
def test_gorillas_questionnaires_have_a_row_for_each_answer(run_import, text):
    study = asking([TRUST, USES])
    run_import(study, text)
    expected = [("7001", "complete", "3", "0", "1"), ("7002", "incomplete", "1", "", "")]
    assert stored(study, "trust uses_1 uses_2") == expected


def test_a_gorilla_task_keeps_its_order_and_reaction_times(run_import):
    study = with_blocks(block([TRUST], items="a b"))
    text = """
        Participant Private ID,Trial Number,Zone Name,Zone Type,Reaction Time,Response,Spreadsheet: item
        7001,BEGIN TASK,,,,,
        7001,1,cross,fixation,500,,b
        7001,1,trust,response_button_text,2400.5,High,b
        7001,2,trust,response_button_text,900,Low,a
    """
    run_import(study, text)
    assert picked(exported(study, "trials"), "item trust seconds") == [("b", "3", "2.401"), ("a", "1", "0.9")]


JSPSYCH_CSV = """
    "subject","trial_type","trial_index","response"
    "s1","html-keyboard-response","0"," "
    "s1","survey","1","{""trust"":3,""uses"":[""Work, mostly""]}"
    "s2","html-keyboard-response","0","f"
    "s2","survey-likert","1","{""trust"":0}"
    "s2","survey-multi-select","2","{""uses"":[""Work, mostly"",""Travel""]}"
"""
JSPSYCH_JSON = [
    {"subject": "s1", "trial_type": "html-keyboard-response", "trial_index": 0, "response": " "},
    {"subject": "s1", "trial_type": "survey", "trial_index": 1, "response": {"trust": 3, "uses": [1]}},
    {"subject": "s2", "trial_type": "survey-likert", "trial_index": 1, "response": {"trust": 0}},
    {"subject": "s2", "trial_type": "survey", "trial_index": 2, "response": {"uses": [1, "Travel"]}},
]


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", JSPSYCH_CSV), ("a.json", json.dumps(JSPSYCH_JSON, indent=1))]
)
def test_jspsychs_answers_are_json_and_its_likert_scales_count_from_zero(run_import, name, text):
    study = asking([TRUST, USES])
    run_import(study, text, name=name)
    expected = [("s1", "complete", "3", "1", "0"), ("s2", "complete", "1", "1", "1")]
    assert stored(study, "trust uses_1 uses_2") == expected


def test_one_jspsych_session_with_buttons_is_one_person(run_import):
    study = with_blocks(block([TRUST], items="a b"))
    text = """
        trial_type,trial_index,rt,response,item
        html-button-response,0,800,0,
        html-keyboard-response,1,4000,null,b
        html-button-response,2,1500,2,b
        html-button-response,3,700,0,a
    """
    run_import(study, text, "--map", "trust=response")
    assert picked(exported(study, "trials"), "item trust seconds") == [("b", "3", "5.5"), ("a", "1", "0.7")]


def test_broken_json_is_refused_with_its_line(run_import):
    with pytest.raises(InputError, match="line 3: the cell in “response” is not valid JSON"):
        run_import(asking([TRUST, USES]), JSPSYCH_CSV.replace(":3,", ":,"))


def test_qualtrics_further_headings_are_known_in_another_language_and_without_finished(run_import):
    study = asking([TRUST])
    run_import(study, "ResponseId,Q1\nID de respuesta,Do you trust it?\nR_id,High\n")
    assert stored(study, "trust") == [("R_id", "complete", "3")]


def test_each_group_may_have_a_form_of_its_own(run_import):
    study = published(TWO_GROUPS)
    for group in ("plain", "rough"):
        run_import(study, "Timestamp,Do you use it?\n3/2/26 10:04,No\n", "--group", group)
    assert picked(exported(study), "participant group") == [("plain-1", "plain"), ("rough-1", "rough")]


def test_limesurvey_is_known_by_its_first_columns_in_any_language(run_import):
    study = asking([TRUST])
    text = """
        Numer,Przesłano,Strona,Język,Ziarno,Do you trust it?
        4,2026-03-02 10:04:11,1,pl,339942976,High
        5,,1,pl,74393498,Low
    """
    run_import(study, text)
    assert stored(study, "trust") == [("4", "complete", "3"), ("5", "incomplete", "1")]


def test_a_table_with_a_date_and_a_language_is_not_taken_for_limesurveys(run_import):
    study = asking([TRUST])
    run_import(study, "id,day,age,language,trust\n4,2026-03-02,30,pl,3\n5,,41,en,1\n")
    assert stored(study, "trust") == [("4", "complete", "3"), ("5", "complete", "1")]


def test_google_forms_is_known_by_its_times_in_any_language(run_import):
    study = asking([TRUST])
    run_import(study, "Dấu thời gian,Do you trust it?\n2026/03/02 5:10:41 CH GMT+7,High\n")
    assert stored(study, "trust") == [("1", "complete", "3")]


def test_redcaps_empty_checkboxes_are_no_answer_from_someone_who_never_reached_them(run_import):
    study = asking([ADULT], [optional(USES)], [optional(TRUST)])
    text = """
        record_id,adult,uses___1,uses___2,trust,main_complete
        1,1,0,0,,2
        2,1,0,0,3,0
        3,1,0,0,,0
    """
    run_import(study, text)
    assert picked(exported(study), "uses_1 uses_2") == [("0", "0"), ("0", "0"), ("", "")]


def test_a_gorilla_task_may_have_a_zone_for_each_button_and_log_its_audio(run_import):
    study = with_blocks(block([TRUST, optional(ADULT)], items="a b"))
    text = """
        Participant Private ID,Trial Number,Zone Name,Zone Type,Reaction Time,Response,item
        7001,1,Zone1,content_audio,300,AUDIO STARTED,b
        7001,1,buttonC,response_button_text,2400,High,b
        7001,2,buttonA,response_button_text,900,Low,a
    """
    run_import(study, text, "--map", "trust=Response")
    assert picked(exported(study, "trials"), "item trust seconds") == [("b", "3", "2.4"), ("a", "1", "0.9")]


def test_jspsychs_unnamed_questions_are_told_apart_by_their_screen(run_import):
    study = asking([TRUST], [ADULT])
    text = """
        trial_type,trial_index,responses
        survey-likert,0,"{""Q0"":2}"
        survey-multi-choice,1,"{""Q0"":""No""}"
    """
    with pytest.raises(InputError, match="--question-column COLUMN"):
        run_import(study, text, "--map", "trust=Q0")
    printed = run_import(study, text, "--question-column", "trial_index", "--map", "trust=0.Q0", "adult=1.Q0")
    assert picked(exported(study), "trust adult") == [("3", "2")]
    assert "A 0 is read as the first option in: 0.Q0." in printed


def test_two_answers_that_differ_only_in_a_zero_are_not_taken_for_one(run_import):
    study = asking([{"key": "share", "kind": "number", "text": "What share?"}])
    with pytest.raises(InputError, match="line 3: the participant “a” has another “share” on line 2"):
        run_import(study, "participant,question,answer\na,share,0.5\na,share,0.05\n")


@pytest.mark.parametrize("survey", ["", 'survey-text,2,"{""why"":""Odd""}",a'])
def test_jspsychs_plain_responses_are_never_dropped_unasked(run_import, survey):
    study = with_blocks(block([TRUST, optional({"key": "why", "kind": "text", "text": "Why?"})], items="a"))
    text = f"trial_type,trial_index,response,item\nhtml-button-response,1,2,a\n{survey}"
    with pytest.raises(InputError, match="“response” matches nothing in the study"):
        run_import(study, text)
    run_import(study, text, "--map", "trust=response")
    assert picked(exported(study), "a_trust a_why") == [("3", "Odd" if survey else "")]


def test_an_option_called_none_that_the_study_lacks_is_not_read_as_unanswered(run_import):
    with pytest.raises(InputError, match="line 2: in “Do you trust it\\?”, “None” is not among the options"):
        run_import(asking([TRUST]), "Timestamp,Do you trust it?\n9:05,None\n")


def test_a_row_of_totals_under_a_forms_responses_is_not_taken_for_a_person(run_import):
    study, text = asking([TRUST]), "Timestamp,Do you trust it?\n3/2/26 10:04,High\nMedian,3\n"
    with pytest.raises(InputError, match="line 3: the status “Median” is unknown"):
        run_import(study, text)
    run_import(study, text, "--status", "Median=left_out")
    assert stored(study, "trust") == [("1", "complete", "3")]
