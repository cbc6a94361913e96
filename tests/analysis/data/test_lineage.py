"""A live study is edited in admin, and its results and exports still say what people chose."""

import json
import random
import re
from statistics import fmean

import pandas as pd
import pyreadstat
import pytest
from scipy.stats import ttest_1samp, ttest_ind

from analysis.errors import InputError
from analysis.report import Report
from analysis.tables.files import File
from surveys.admin.frame import page_url
from surveys.admin.parts import change_url
from surveys.exporting.bundle import export
from surveys.models import Block, Condition, Cue, Item, Participant, Question, Scale, Stage, Task
from surveys.review.publishing import publish
from surveys.review.rehearsing import simulate
from surveys.studyfile.loading import copy_study
from tests.analysis.helpers import answer, report_of
from tests.studies import draft
from tests.surveys.admin.pages import Controls, problems, row, save, submit, upload
from tests.surveys.exporting.helpers import exported, exported_bytes, import_file, picked

STUDY = """
    format: 1
    slug: live
    title: Live
    consent: Agree.
    target_per_group: 20
    scales: [{key: agreement, options: [Strongly disagree, Disagree, Neither, Agree, Strongly agre]}]
    conditions: [{key: left}, {key: right}]
    blocks:
      - key: start
        stages:
          - key: one
            questions:
              - {key: check, kind: choice, text: Pick Sun., options: [Rain, Sun, Snow], role: attention,
                 answer_key: [2]}
              - {key: tools, kind: multiple, text: Tools?, options: [App, Paper, Friend]}
              - {key: sure, kind: slider, text: Sure?, minimum: 0, maximum: 10, low_label: Lo, high_label: Hi}
      - key: main
        stages:
          - key: read
            show_translation: true
            questions:
              - {key: trust, text: I trsut it., scale: agreement}
              - {key: doubt, text: I doubt it., scale: agreement, reverse_coded: true}
        items: [{key: a, passage: p, translation: A}, {key: b, passage: p, translation: A}]
    scores:
      - {key: level, kind: mean, question: trust}
      - {key: both, kind: scale, questions: [trust, doubt]}
      - {key: first, question: a_trust}
      - {key: friends, question: tools_3}
      - {key: certainty, question: sure}
      - {key: marks, kind: correct, questions: [check]}
    exclusion_rules: [{key: careless, kind: failed_checks, questions: [check]}]
    comparisons: [{key: main, score: level, groups: [left, right]}]
    stimuli: {passages: [{key: p, source: S, translations: [{system: A, text: Good.}]}]}
"""
FIVE = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agre"]
COLUMNS = "check tools sure a_trust b_trust a_doubt b_doubt"
PEOPLE = [
    ["left", "complete", "Sun", "Friend", 8, "Agree", "Strongly agre", "Disagree", "Disagree"],
    ["left", "complete", "Sun", "App", 7, "Agree", "Agree", "Neither", "Disagree"],
    ["right", "complete", "Sun", "App,Friend", 2, "Disagree", "Neither", "Agree", "Agree"],
    ["right", "complete", "Sun", "Paper", 1, "Strongly disagree", "Disagree", "Agree", "Neither"],
    ["right", "complete", "Snow", "Paper", 5, "Agree", "Agree", "Agree", "Agree"],
]
LEVELS = [4.5, 4, 2.5, 1.5, 4]


class Editor:
    def __init__(self, client, study, folder):
        self.client, self.study, self.folder = client, study, folder

    def edit(self, model, key, /, **changes):
        save(self.client, change_url(row(self.study, model, key)), changes)

    def swap(self, model, one, other):
        for old, new in ((one, "spare"), (other, one), ("spare", other)):
            self.edit(model, old, key=new)

    def reload(self, *replacements):
        text = STUDY
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        self.study = draft(text)

    def publish(self, afresh=False, **choices):
        return publish(self.study, pool=not afresh, afresh=afresh, **choices)

    def collect(self, people=PEOPLE, columns=COLUMNS):
        answer(self.study, columns, people, start=Participant.objects.count())

    def report(self):
        """The database's report, once the bundle has given the same."""
        export(self.study, self.folder)
        report, bundled = report_of(self.study), Report.from_bundle(self.folder)
        for name in ("scores", "tests", "flow", "descriptives", "distributions", "curves"):
            pd.testing.assert_frame_equal(getattr(report, name), getattr(bundled, name))
        assert (report.changes, report.departures) == (bundled.changes, bundled.departures)
        assert report.notices == bundled.notices
        return report


@pytest.fixture
def live(client, researcher, tmp_path):
    client.force_login(researcher)
    study = draft(STUDY)
    study.owner = researcher
    study.save()
    editor = Editor(client, study, tmp_path / "bundle")
    editor.publish()
    editor.collect()
    return editor


def headings(report):
    return {notice.heading for notice in report.notices} - {"Interim results"}


def table(report, name):
    return next(exhibit.rows for exhibit in report.exhibits if exhibit.name == name)


def respelt(people):
    return [[cell + "e" if cell == FIVE[-1] else cell for cell in person] for person in people]


@pytest.mark.parametrize("publishes_between", [False, True])
def test_a_typo_fix_and_a_reversal_pool_by_option(live, publishes_between):
    live.edit(Question, "trust", text="I trust it.")
    options = [*FIVE[:-1], "Strongly agree"]
    asked = submit(live.client, change_url(Scale.objects.get()), {"options": "\n".join(options)})
    [menu] = re.findall(r'name="([^"]*-was-[^"]*)"', asked.text)
    live.client.post(asked.request["PATH_INFO"], Controls(asked.text).values | {menu: f"is:{FIVE[-1]}"})
    assert Scale.objects.get().options == options
    if publishes_between:
        live.publish()
    live.edit(Scale, "agreement", options="\n".join(reversed(options)))
    live.publish()
    live.collect(respelt(PEOPLE))
    report = live.report()
    assert report.scores["level"].tolist() == [6 - level for level in LEVELS] * 2
    assert report.tests["p"][0] == pytest.approx(report_p([4.5, 4] * 2, [2.5, 1.5] * 2))
    labels = report.distributions.query("question == 'trust'")["label"]
    assert list(dict.fromkeys(labels)) == options[::-1]
    assert "Option 5" not in report.html()
    assert headings(report) == {"Answers recoded", "Versions differ"}
    wording = [
        "Wording\nblock main › stage read › question trust",
        "I trsut it.",
        "I trust it.",
        "1 to 3" if publishes_between else "1 to 2",
    ]
    assert [*wording, "5", "5"] in table(report, "changes-seen")


def report_p(*samples):
    return ttest_ind(*samples, equal_var=False).pvalue


def test_a_corrected_slip_pools_between_versions_that_were_stored_without_identities(live):
    Scale.objects.update(options=[*FIVE[:-1], "Strongly agree"], option_identities=[])
    assert "born_as" not in live.publish().design_json
    assert live.report().scores["level"].tolist() == LEVELS


def publish_without_identities(live, options):
    Scale.objects.update(options=options, option_identities=[])
    assert "born_as" not in live.publish().design_json


@pytest.mark.parametrize("publishes_between", [False, True])
@pytest.mark.parametrize("top", ["Strongly agree", "Very strongly agree"])
def test_a_point_reworded_without_identities_pools_through_a_reversal(live, top, publishes_between):
    options = [*FIVE[:-1], top]
    if publishes_between:
        publish_without_identities(live, options)
        assert live.report().scores["level"].tolist() == LEVELS
    publish_without_identities(live, options[::-1])
    assert live.report().scores["level"].tolist() == [6 - level for level in LEVELS]


def test_a_point_replaced_without_identities_is_not_pooled_by_its_code(live):
    publish_without_identities(live, [*FIVE[:-1], "Cannot say"])
    assert live.report().scores["level"].tolist() == [4, *LEVELS[1:]]


def test_numbers_between_ends_that_change_places_are_not_pooled(live):
    def publish_scale(options, **choice):
        live.reload((", ".join(FIVE), options))
        return publish(live.study, **choice)

    publish_scale("Never, '2', '3', '4', Always", afresh=True)
    people = [[*person[:5], 2, 2, 2, 2] for person in PEOPLE]
    live.collect(people)
    publish_scale("Always, '4', '3', '2', Never")
    assert live.report().scores["level"].tolist() == [4] * 5
    with pytest.raises(InputError, match="choose to pool"):
        publish_scale("Never, '4', '3', '2', Always")
    live.publish()
    assert live.report().scores["level"].isna().all()


SHARED_FOLLOW_UP = """
    format: 1
    slug: shared
    title: Shared
    consent: Agree.
    conditions: [{key: left}, {key: right}]
    blocks:
      - key: main
        stages: [{key: read, show_translation: true, questions: [{key: ok, text: Fine., options: [A, B]}]}]
        items:
          - {key: a, passage: p, translation: A,
             wordings: [{question: ok, condition: right, options: [X, Y]}]}
      - key: end
        stages:
          - key: last
            questions:
              - {key: why, kind: choice, text: Why., options: [C, D], answer_key: [1],
                 shown_if_question: a_ok, shown_if_answers: [1]}
    groups:
      - {key: left, runs: [{block: main, condition: left}, {block: end}]}
      - {key: right, runs: [{block: main, condition: right}, {block: end}]}
    scores: [{key: marks, kind: correct, questions: [why]}]
    stimuli: {passages: [{key: p, source: S, translations: [{system: A, text: Good.}]}]}
"""


def test_a_shared_follow_up_keeps_each_conditions_own_option(db):
    study = draft(SHARED_FOLLOW_UP)
    publish(study)
    answer(study, "a_ok why", [["left", "complete", "A", "C"], ["right", "complete", "X", "C"]])
    publish(draft(SHARED_FOLLOW_UP.replace("[X, Y]", "[Y, X]")), pool=True)
    assert report_of(study).scores["marks"].tolist() == [100, 100]


def test_a_shared_follow_up_keeps_each_conditions_own_box(db):
    boxes = SHARED_FOLLOW_UP.replace("key: ok,", "key: ok, kind: multiple,")
    study = draft(boxes)
    publish(study)
    people = [["left", "A", "C"], ["right", "X", "C"], ["left", "B", ""], ["right", "Y", ""]]
    answer(study, "a_ok why", [[group, "complete", *given] for group, *given in people])
    publish(study := draft(boxes.replace("[X, Y]", "[Y, X]")), pool=True)
    assert report_of(study).scores["marks"].fillna(-1).tolist() == [100, 100, -1, -1]
    entries = picked(exported(study, "codebook"), "name shown_if versions")
    rules = {rule for name, rule, versions in entries if name == "why" and "1" in versions}
    assert rules == {"a_ok_1 in [1]", "a_ok_2 in [1]"}
    as_today = {"a_ok_*": "a_ok_*"}
    assert not import_file(study, File("wide.csv", exported_bytes(study)), columns=as_today).new


RENAMES = [
    (Condition, "left", "plain"),
    (Question, "trust", "belief"),
    (Question, "check", "alert"),
    (Question, "tools", "aids"),
    (Item, "a", "opening"),
    (Block, "main", "texts"),
    (Stage, "read", "rate"),
]


def test_renames_change_nothing_but_the_names_before_and_after_publishing(live):
    before = live.report()

    def unchanged(report):
        pd.testing.assert_frame_equal(
            report.scores.drop(columns="group"), before.scores.drop(columns="group")
        )
        assert report.tests["p"].tolist() == before.tests["p"].tolist()
        assert not report.departures and not headings(report)
        assert "was changed" not in live.client.get(page_url(live.study, "plan")).text
        return report.flow["group"].tolist()

    for model, old, new in RENAMES:
        live.edit(model, old, key=new)
    live.edit(Question, "aids", options="Friend\nApp\nPaper")
    assert unchanged(live.report()) == ["left", "right"]
    live.publish()
    report = live.report()
    assert unchanged(report) == ["plain", "right"]
    assert ["trust", "belief", "1 to 2", "5", "0"] in [
        change[1:] for change in table(report, "changes-other")
    ]

    assert picked(exported(live.study), "group opening_belief aids_1 aids_2")[:2] == [
        ("plain", "4", "1", "0"),
        ("plain", "4", "0", "1"),
    ]
    given = picked(exported(live.study, "answers"), "column item question condition block stage label")
    assert ("opening_belief", "opening", "belief", "plain", "texts", "rate", "Agree") in given
    assert picked(exported(live.study, "trials"), "item condition group")[0] == ("opening", "plain", "plain")
    codebook = picked(exported(live.study, "codebook"), "name former_names versions")
    assert {("opening_belief", "a_trust", "1"), ("aids_1", "tools_3", "1"), ("group", "left", "1")} <= {
        *codebook
    }


def test_swapped_names_stay_with_their_parts(live):
    live.swap(Question, "trust", "doubt")
    live.swap(Condition, "left", "right")
    assert live.report().scores["level"].tolist() == LEVELS
    live.publish()
    report = live.report()
    assert report.scores["level"].tolist() == LEVELS and not report.departures
    assert picked(exported(live.study), "group b_doubt b_trust")[0] == ("right", "5", "2")


def test_a_removed_question_gives_way_to_the_one_that_takes_its_name(live):
    live.study.scores.filter(key="both").delete()
    row(live.study, Question, "doubt").delete()
    live.edit(Question, "trust", key="doubt")
    live.publish()
    live.collect(
        [["left", "complete", "Sun", "App", 1, "Neither", "Neither"]], "check tools sure a_doubt b_doubt"
    )
    assert live.report().scores["level"].tolist() == [*LEVELS, 3]
    rows = picked(exported(live.study), "b_doubt b_doubt_v1")
    assert (rows[0], rows[-1]) == (("5", "2"), ("3", ""))


def test_a_new_question_of_a_freed_name_gets_none_of_the_old_answers(live):
    live.edit(Question, "sure", key="was_sure")
    row(live.study, Stage, "one").questions.create(key="sure", kind="number", text="How many?")
    live.study.scores.create(key="many", question="sure")
    assert live.report().scores["many"].isna().all()
    live.publish()
    scores = live.report().scores
    assert scores["many"].isna().all() and scores["certainty"].tolist() == [8, 7, 2, 1, 5]


def test_a_removed_item_is_recoded_with_the_scale_that_it_shared(live):
    row(live.study, Item, "b").delete()
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    live.publish()
    assert live.report().scores["level"].tolist() == [6 - level for level in LEVELS]


def test_a_scale_that_is_turned_with_its_reverse_coding_keeps_its_scale_mean(live):
    before = live.report().scores["both"].tolist()
    assert before[0] == (4.5 + 4) / 2
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    Question.objects.filter(key="trust").update(reverse_coded=True)
    Question.objects.filter(key="doubt").update(reverse_coded=False)
    live.publish()
    live.collect()
    assert live.report().scores["both"].tolist() == before * 2


def test_a_widened_scale_pools_by_option_and_mirrors_between_its_new_ends(live):
    seven = [*FIVE[:2], "Somewhat disagree", FIVE[2], "Somewhat agree", *FIVE[3:]]
    live.edit(Scale, "agreement", options="\n".join(seven))
    live.publish()
    report = live.report()
    assert report.scores[["level", "both"]].iloc[0].tolist() == [6.5, (6.5 + 6) / 2]
    assert "Scale widened" in headings(report)


def test_answers_whose_option_is_gone_are_left_out_and_counted_but_still_judged(live):
    live.reload(("Neither, Agree", "Agree"), ("[Rain, Sun, Snow]", "[Rain, Fog, Snow]"))
    live.publish()
    report = live.report()
    assert report.scores["level"].tolist() == [3.5, 3, 2, 1.5, 3]
    assert report.scores["analyzed"].tolist() == [True] * 4 + [False]
    assert report.scores["marks"].tolist() == [100] * 4 + [0]
    gone = ["trust\nLeft out of means and tests, because the option “Neither” is gone.", "1", "1"]
    assert gone in table(report, "pooling") and "Answers left out" in headings(report)


@pytest.mark.parametrize(
    ("before", "after", "given"),
    [
        ("maximum: 10", "maximum: 100", 80),
        ("kind: slider, text: Sure?, minimum: 0, maximum: 10, low_label: Lo, high_label: Hi", "", "2"),
    ],
)
def test_another_range_or_kind_is_shown_apart(live, before, after, given):
    live.reload((before, after or "text: Sure?, options: ['1', '2', '3']"))
    live.publish()
    live.collect([[*PEOPLE[0][:4], given, *PEOPLE[0][5:]]])
    report = live.report()
    assert report.scores["certainty"].dropna().tolist() == [float(given)]
    assert report.descriptives.query("question == 'sure~v1'")["mean"].tolist() == [7.5, 1.5]
    assert [each[-1] for each in table(report, "pooling")] == ["5"] and "Answers left out" in headings(report)
    cautions = picked(exported(live.study, "codebook"), "name caution")
    assert ("sure", "The kind or range differs by version.") in cautions


def test_a_numbered_scale_of_another_length_is_another_range(live):
    for points in ("'1', '2', '3'", "'1', '2', '3', '4', '5'"):
        live.reload(("I trsut it., scale: agreement", f"I trsut it., options: [{points}]"))
        live.publish()
        live.collect([[*PEOPLE[0][:5], 3, 3, *PEOPLE[0][7:]]])
    assert live.report().scores["level"].notna().tolist() == [False] * 6 + [True]


@pytest.mark.parametrize("afresh", [False, True])
def test_a_question_that_was_once_a_text_still_has_its_numbers(live, afresh):
    slider = "kind: slider, text: Sure?, minimum: 0, maximum: 10, low_label: Lo, high_label: Hi"
    live.reload((slider, "kind: text, text: Sure?"), ("      - {key: certainty, question: sure}\n", ""))
    live.publish()
    live.collect([[*PEOPLE[0][:4], text, *PEOPLE[0][5:]] for text in ("Quite", "3")])
    live.reload()
    live.publish(afresh)
    live.collect(PEOPLE[:1])
    assert live.report().scores["certainty"].dropna().tolist() == ([8] if afresh else [8, 7, 2, 1, 5, 8])


def test_a_slider_whose_ends_change_places_is_mirrored(live):
    live.edit(Question, "sure", low_label="Hi", high_label="Lo")
    live.publish()
    assert live.report().scores["certainty"].tolist() == [2, 3, 8, 9, 5]


@pytest.mark.parametrize("corrects", [False, True])
def test_a_corrected_right_answer_judges_earlier_people_only_if_that_was_chosen(live, corrects):
    live.edit(Question, "check", key="alert", options="Snow\nRain\nSun")
    Question.objects.filter(key="alert").update(answer_key=[1])
    live.publish(correct_keys=corrects)
    # Nobody takes the version that corrects it.
    live.edit(Question, "trust", text="I trust it.")
    live.publish()
    report = live.report()
    right = [not corrects] * 4 + [corrects]
    assert report.scores["analyzed"].tolist() == right
    assert report.scores["marks"].tolist() == [100 * each for each in right]
    marked = [each["correct"] for each in exported(live.study, "answers") if each["question"] == "alert"]
    assert marked == [str(int(each)) for each in right]
    departure = (
        "A right answer was corrected afterwards for 5 participants of version 1, "
        "at block start › stage one › question alert. It was “Sun”, and is “Snow”."
    )
    assert report.departures == [departure] * corrects


def test_codes_that_changed_their_meaning_have_each_persons_label_beside_them(live):
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    live.publish()
    live.collect(PEOPLE[:1])
    lines = []
    export(live.study, live.folder, report=lines.append)
    rows = picked(exported(live.study), "a_trust a_trust.label")
    assert (rows[0], rows[-1]) == (("4", "Agree"), ("2", "Agree"))
    frame, about = pyreadstat.read_sav(live.folder / "wide.sav")
    assert frame["a_trust.label"].iloc[[0, -1]].tolist() == ["Agree", "Agree"]
    assert about.column_names_to_labels["a_trust"].startswith("Codes differ by version.")
    assert "a_trust" not in about.variable_value_labels and "check" in about.variable_value_labels
    assert "mean different things" in lines[-1] and lines[-1] in (live.folder / "load.R").read_text()


def test_an_export_of_several_versions_imports_back_under_each_versions_own_names(live):
    live.swap(Question, "trust", "doubt")
    live.swap(Condition, "left", "right")
    live.edit(Question, "tools", options="Friend\nApp\nPaper")
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    live.publish()
    live.collect()
    wide = exported_bytes(live.study)
    assert not import_file(live.study, File("wide.csv", wide)).new
    assert not import_file(live.study, File("wide.csv", wide.replace(b"\np0", b"\nq0"))).file.unused

    def stored(letter):
        people = Participant.objects.filter(code__startswith=letter).order_by("code")
        return [
            (each.version_id, each.group, [page.answers for page in each.responses.all()]) for each in people
        ]

    assert stored("q") == stored("p")


@pytest.mark.parametrize(
    ("edit", "choices"),
    [
        (
            lambda live: live.swap(Item, "a", "b"),
            {"columns": {"a_*": "b_*", "b_*": "a_*"}},
        ),
        (
            lambda live: live.swap(Condition, "left", "right"),
            {"groups": {"left": "right", "right": "left"}},
        ),
        (
            lambda live: live.edit(Question, "tools", options="Paper\nApp\nFriend"),
            {"columns": {"tools_1": "tools_2", "tools_2": "tools_1"}},
        ),
    ],
)
def test_an_export_from_before_a_name_moved_is_refused_until_it_is_mapped(live, edit, choices):
    older = File("wide.csv", exported_bytes(live.study).replace(b"\np0", b"\nq0"))
    edit(live)
    live.publish()
    with pytest.raises(InputError, match="exported before version 2"):
        import_file(live.study, older)
    import_file(live.study, older, **choices)
    rows = [list(row.values())[1:] for row in exported(live.study)]
    assert rows[:5] == rows[5:]


@pytest.mark.parametrize("is_older", [True, False])
def test_admin_asks_when_a_file_was_exported_if_names_have_moved(live, is_older):
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    live.publish()
    live.collect()
    older = exported_bytes(live.study)
    live.swap(Item, "a", "b")
    live.swap(Condition, "left", "right")
    live.edit(Question, "trust", key="belief")
    live.edit(Question, "tools", options="Paper\nApp\nFriend")
    live.publish()
    wide = (older if is_older else exported_bytes(live.study)).decode("utf-8-sig").replace("\np0", "\nq0")
    # In another order, the columns do not show the file's age.
    wide = "\n".join(",".join(reversed(line.split(","))) for line in wide.splitlines())
    address = upload(live.client, page_url(live.study, "data_import"), wide)
    page = live.client.get(address)
    assert "preview" not in page.context
    menu = {label: value for value, label in page.context["form"].fields["exported"].choices}
    chosen = menu["While version 2 was the newest" if is_older else "Since version 3 was published"]
    page = submit(live.client, address, {"exported": chosen, "confirm": "1"})
    assert "Imported 10" in page.text, problems(page)
    rows = [list(row.values())[1:] for row in exported(live.study)]
    assert rows[:10] == rows[10:]


def test_an_export_imported_into_a_copy_goes_by_each_persons_label(live):
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    live.publish()
    live.collect()
    copy = copy_study(live.study, "copy", "Copy")
    header, rows = exported_bytes(live.study).split(b"\n", 1)
    with pytest.raises(InputError, match=r"line 2: “a_trust.label” is empty"):
        import_file(copy, File("wide.csv", header + b"\n" + rows.replace(b"Agree", b"", 1)))
    import_file(copy, File("wide.csv", header.upper() + b"\n" + rows))
    assert report_of(copy).scores["level"].tolist() == [6 - level for level in LEVELS] * 2


def test_a_value_that_is_tested_against_stays_with_its_option(live):
    live.reload(("groups: [left, right]}", "kind: value, value: 4}"))
    live.publish(afresh=True)
    live.collect()
    expected = pytest.approx(ttest_1samp(LEVELS[:4], 4).pvalue)
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    assert live.study.comparisons.get().value == 2
    assert live.report().tests["p"][0] == expected
    live.publish()
    report = live.report()
    assert report.tests["p"][0] == expected and not report.departures


def test_a_rankings_scores_and_a_label_rules_bounds_follow_a_new_order(live):
    ranking = "kind: ranking, text: Tools?"
    scores = "{key: match, kind: agreement, question: tools, questions: [certainty, level, first]}"
    live.reload(("kind: multiple, text: Tools?", ranking), ("{key: friends, question: tools_3}", scores))
    live.study.label_rules.create(label="good", question="trust", at_least=4)
    live.publish(afresh=True)
    live.collect([[*PEOPLE[0][:3], "App,Paper,Friend", *PEOPLE[0][4:]]])
    live.edit(Question, "tools", options="Friend\nApp\nPaper")
    live.edit(Scale, "agreement", options="\n".join(reversed(FIVE)))
    report = live.report()
    # 8, 4.5 and 4 are in the order ranked.
    assert report.scores["match"].tolist() == [100] and report.data.plan.label_rules[0].at_least == 4
    live.publish()
    report = live.report()
    assert report.context.frozen_plan == report.data.plan
    assert report.data.plan.score("match").questions == ["first", "certainty", "level"]
    # Reversed, the ratings are 1.5 and 2, so one pair of three is out of order.
    assert report.scores["match"].tolist() == [pytest.approx(200 / 3)]


def test_a_renamed_cue_and_task_keep_their_columns_and_shuffled_options_their_order(live):
    plugins = """show_translation: true
            cues: [{key: hint, kind: note, options: {text: Careful.}}]
            tasks: [{kind: post_editing, prefix: fix}]"""
    live.reload(
        ("show_translation: true", plugins),
        ("text: Tools?,", "text: Tools?, shuffle_options: true,"),
        ("question: tools_3}", "kind: mean, question: fix_hter}"),
    )
    live.publish(afresh=True)
    simulate(live.study, 4)

    def seen(hint, measure):
        wide = picked(exported(live.study, simulated=True), f"a_{hint} a_{measure}")
        trials = picked(exported(live.study, "trials", simulated=True), measure)
        boxes = [
            each for each in exported(live.study, "answers", simulated=True) if each["question"] == "tools"
        ]
        labels = {each["column"].removeprefix("tools_"): each["label"] for each in boxes}
        orders = [[labels[str(code)] for code in json.loads(each["option_order"])] for each in boxes]
        scores = report_of(live.study, simulated=True).scores["friends"].dropna().tolist()
        assert scores and orders and any(map(all, wide))
        return wide, trials, orders, scores

    before = seen("hint", "fix_hter")
    live.edit(Cue, "hint", key="tip")
    save(live.client, change_url(Task.objects.get()), {"prefix": "mend"})
    live.edit(Question, "tools", options="Friend\nApp\nPaper")
    assert seen("hint", "fix_hter") == before
    live.publish()
    assert seen("tip", "mend_hter") == before


@pytest.mark.parametrize("seed", range(3))
def test_every_pooled_mean_and_label_is_what_was_chosen_after_random_edits(live, seed):
    chance = random.Random(seed)
    names = {Question: ["trust", "doubt"], Item: ["a", "b"], Condition: ["left", "right"]}
    scale, tools = list(FIVE), ["App", "Paper", "Friend"]
    chosen = [(["left", "right"].index(each[0]), each[3], each[5:]) for each in PEOPLE]
    for step in range(4):
        for model in chance.sample(list(names), 2):
            keys, at = names[model], chance.randrange(2)
            if chance.random() < 0.4:
                live.swap(model, *keys)
                keys.reverse()
            else:
                live.edit(model, keys[at], key=f"{keys[at]}{step}")
                keys[at] += str(step)
        for model, key, options in ((Scale, "agreement", scale), (Question, "tools", tools)):
            chance.shuffle(options)
            live.edit(model, key, options="\n".join(options))
        live.publish()
        if chance.random() < 0.7:
            group, tool, ratings = chance.randrange(2), chance.choice(tools), chance.choices(FIVE, k=4)
            columns = " ".join(f"{item}_{key}" for key in names[Question] for item in names[Item])
            person = [names[Condition][group], "complete", "Sun", tool, 5, *ratings]
            live.collect([person], f"check tools sure {columns}")
            chosen.append((group, tool, ratings))
    report = live.report()
    assert not report.departures
    assert report.scores[["group", "friends", "level", "first"]].to_numpy().tolist() == [
        [
            names[Condition][group],
            "Friend" in tool,
            fmean(scale.index(label) + 1 for label in ratings[:2]),
            scale.index(ratings[0]) + 1,
        ]
        for group, tool, ratings in chosen
    ]
    column = f"{names[Item][1]}_{names[Question][1]}"
    labels = [each["label"] for each in exported(live.study, "answers") if each["column"] == column]
    assert labels == [ratings[3] for _, _, ratings in chosen]
