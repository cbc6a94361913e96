import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from stimuli.models import Passage, Translation
from stimuli.selection.differences import differences
from stimuli.selection.editing import edit_translation
from stimuli.selection.extending import extend
from stimuli.selection.joining import join
from stimuli.selection.overview import Holdings
from stimuli.selection.plot import HEIGHT, LEFT, TOP, WIDTH, plot

SCORED = """passage,document,source,reference,system,translation,fluency,adequacy
1,d1,Žena spí.,R one.,a,A one.,75,75
1,d1,Žena spí.,R one.,b,B one.,90,25
1,d1,Žena spí.,R one.,c,C one.,40,60
2,d1,S two.,R two.,a,A two.,100,100
2,d1,S two.,R two.,b,B two.,100,0
2,d1,S two.,R two.,c,C two is 100% longer.,80,20
3,d1,S three.,R three.,a,Same three.,99,99
3,d1,S three.,R three.,b,Same three.,99,1
4,d2,S four.,R four.,a,A four.,74.9,100
4,d2,S four.,R four.,b,B four.,,
"""


@pytest.fixture
def labelled(bank):
    bank.table(SCORED)
    bank.report = bank.run("label_stimuli", "c")
    return bank


def labels(bank):
    return [label for (label,) in bank.columns("label")]


def found(bank, *arguments):
    """The texts listed, without the marks on their differences."""
    lines = bank.run("find_stimuli", "c", *arguments).splitlines()
    return [line.strip().replace("[", "").replace("]", "") for line in lines if line.startswith("    ")]


def test_default_thresholds_include_their_ends_and_say_whose_they_are(labelled):
    assert labels(labelled) == [
        *("good", "misleading", "disfluent", "good", "misleading", "misleading", "good", "misleading", "", "")
    ]
    assert labelled.report.splitlines()[0].split()[:3] == ["good", "3", "33.33%"]
    assert "of the 9 translations" in labelled.report and "TrustSurvey's own" in labelled.report


def test_the_first_threshold_met_gives_the_label(bank):
    bank.table(SCORED)
    bank.run("label_stimuli", "c", "--label", "top", "fluency=100:", "--label", "high", "fluency=90:")
    assert labels(bank) == ["", "high", "", "top", "top", "", "high", "high", "", ""]


def test_a_dry_run_changes_nothing(bank):
    bank.table(SCORED)
    assert "Applying changes 8 labels" in bank.run("label_stimuli", "c", "--dry-run")
    assert set(labels(bank)) == {""}


def test_relabelling_keeps_typed_and_checked_labels_unless_told_to_replace(labelled):
    Translation.objects.filter(text="A one.").update(confirmed=True)
    Translation.objects.filter(text="B one.").update(label="good")
    rule = ("--label", "best", "adequacy=100:")
    assert "2 labels that these thresholds did not give" in labelled.run("label_stimuli", "c", *rule)
    assert labels(labelled) == ["good", "good", "", "best", "", "", "", "", "best", ""]
    assert Translation.objects.get(text="A one.").confirmed
    labelled.run("label_stimuli", "c", "--replace", *rule)
    assert labels(labelled)[:2] == ["", ""]
    assert Translation.objects.get(text="A one.").confirmed is None


def test_one_score_on_a_short_scale_gets_labels_that_claim_only_that_score(bank):
    bank.table("translation,adequacy\nA,1\nB,2\nC,3\nD,4\nE,5\n")
    bank.run("label_stimuli", "c")
    assert labels(bank) == ["inadequate", "inadequate", "", "adequate", "adequate"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--label", "x"], "needs at least one bound"),
        (["--label", "x", "fluency=9:1"], "lower one first"),
        (["--label", "x", "fluency=high"], "not LO:HI"),
        (["--label", "x", "fluency_z=1:"], "needs fluency_z scores"),
        (["--label", "x", "fluency=1:", "--label", "x", "fluency=2:"], "given twice"),
        (["--z"], "needs z scores"),
    ],
)
def test_unusable_thresholds_are_refused(labelled, arguments, message):
    with pytest.raises(InputError, match=message):
        labelled.run("label_stimuli", "c", *arguments)


def test_believability_labels_have_the_published_counts(bank, real_data):
    bank.load(real_data / "believability/segments.csv.gz")
    bank.run("label_stimuli", "c")
    given_labels = labels(bank)
    assert [given_labels.count(name) for name in ("misleading", "good", "disfluent")] == [39, 2282, 9]


@pytest.mark.parametrize(
    ("arguments", "texts"),
    [
        (["--search=b TWO"], ["B two."]),
        (["--search=žena", "--system=c"], ["C one."]),
        (["--search=%"], ["C two is 100% longer."]),
        (["--search=4"], ["A four.", "B four."]),
        (["--label=(none)", "--fluency=:"], ["A four."]),
        (["--document=d1", "--shortest=7", "--longest=11"], ["Same three."] * 2),
        (["--label=good", "--status=unchecked", "--first=2"], ["A one.", "A two."]),
    ],
)
def test_filters_narrow_what_is_found(labelled, arguments, texts):
    assert found(labelled, *arguments) == texts


def test_matched_sets_are_clearest_first_and_never_repeat_a_text(labelled):
    assert found(labelled, "--match", "good", "misleading") == ["A two.", "B two.", "A one.", "B one."]
    assert found(labelled, "--match", "disfluent", "good", "misleading") == ["C one.", "A one.", "B one."]


def test_matching_puts_confirmed_sets_first_and_skips_rejected_labels(labelled):
    Translation.objects.filter(text="B one.").update(confirmed=True)
    Translation.objects.filter(text="B two.").update(confirmed=False)
    texts = found(labelled, "--match", "good", "misleading")
    assert texts == ["A one.", "B one.", "A two.", "C two is 100% longer."]


def extended(bank, *arguments):
    bank.run("extend_stimuli", "c", *arguments)
    rows = bank.export(name="c with context")
    return [(row["translation"], row["reference"], row["label"], row["adequacy"]) for row in rows]


def test_context_comes_from_the_same_system_and_stops_at_the_documents_end(labelled):
    assert extended(labelled, "--search=B two", "--before=2", "--after=2") == [
        ("B one.\nB two.\nSame three.", "R one.\nR two.\nR three.", "misleading", "")
    ]
    assert len(labelled.export()) == 10


def test_one_edit_reaches_a_text_that_is_made_of_longer_ones(labelled):
    first, second, apart = (Translation.objects.get(text=f"A {word}.") for word in ("one", "two", "four"))
    [inner] = extend([first], 0, 1)
    outer = join([inner, apart])
    edit_translation(second, {"adequacy": 12})
    outer.refresh_from_db()
    assert outer.segment_scores["adequacy"] == [75, 12, 100]


def test_a_set_shares_only_the_neighbours_that_all_its_systems_translated(labelled):
    assert [row[0] for row in extended(labelled, "--search=two", "--label=misleading")] == [
        *("B one.\nB two.", "C one.\nC two is 100% longer.")
    ]


def test_extending_twice_doubles_nothing_and_moves_error_spans(labelled):
    Translation.objects.filter(text="A two.").update(errors=[{"start": 2, "end": 5}], confirmed=True)
    assert extended(labelled, "--search=A two") == extended(labelled, "--search=A two")
    longer = Translation.objects.get(passage__collection__name="c with context")
    (error,) = longer.errors
    assert (longer.text[error["start"] : error["end"]], longer.confirmed) == ("two", None)


def test_segments_with_no_neighbour_are_refused(labelled):
    with pytest.raises(InputError, match="None of these has a neighbour"):
        labelled.run("extend_stimuli", "c", "--document=d2")
    assert Passage.objects.count() == 4


@pytest.mark.parametrize(
    ("translation", "reference", "ours", "theirs"),
    [
        ("He is happy, really.", "he is not happy.", [", really"], ["not"]),
        ("It isn’t late.", "It wasn't late.", ["isn’t"], ["wasn't"]),
        ("我喜欢猫。", "我喜欢狗。", ["猫"], ["狗"]),
        ("वह खुश है", "वह दुखी है", ["खुश"], ["दुखी"]),
        ("No reference.", "", [], []),
    ],
)
def test_differences_are_whole_words(translation, reference, ours, theirs):
    sides = differences(translation, reference)
    assert [[piece.text for piece in side if piece.differs] for side in sides] == [ours, theirs]


@given(st.text("ab '\n.猫"), st.text("ab '\n.猫"))
def test_differences_lose_nothing_of_either_text(translation, reference):
    sides = differences(translation, reference)
    assert ["".join(piece.text for piece in side) for side in sides] == [translation, reference]


@given(st.lists(st.tuples(st.sampled_from("ab"), *[st.floats(-200, 200, width=16)] * 2), min_size=1))
def test_the_plot_holds_every_translation_inside_its_frame(rows):
    _, *columns = zip(*rows, strict=True)
    ranges = {
        name: (min(each), max(each)) for name, each in zip(("fluency", "adequacy"), columns, strict=True)
    }
    drawn = plot(Holdings([], {}, ranges), list(ranges), [(0, *row) for row in rows])
    assert sum(mark.translations for mark in drawn.marks) == len(rows)
    assert all(LEFT < mark.x < LEFT + WIDTH and TOP < mark.y < TOP + HEIGHT for mark in drawn.marks)
    assert 1 < len(drawn.x_ticks) < 8
