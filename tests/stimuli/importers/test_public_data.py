"""Public data sets, against figures worked out with pandas and SciPy."""

import pandas as pd
import pytest
from django.db.models import Avg

from stimuli.models import Passage, Translation


def test_believability_gives_the_known_counts(bank, real_data):
    bank.load(real_data / "believability/segments.csv.gz")
    assert Passage.objects.count() == len(bank.export()) == 5928
    bounds = [("75:100", "0:25"), ("75:100", "75:100"), ("0:40", "60:100")]
    assert [len(bank.export(f"--fluency={f}", f"--adequacy={a}")) for f, a in bounds] == [39, 2282, 9]


def test_standardised_ratings_equal_the_authors_z_scores(bank, real_data):
    folder = real_data / "believability"
    unscored = ["fluency=", "adequacy=", "fluency_z=", "adequacy_z="]
    bank.load(folder / "segments.csv.gz", "--map", *unscored)
    assert not Translation.objects.exclude(fluency_z=None, adequacy_z=None).exists()
    bank.load(*folder.glob("fa-en.*.annot.raw.csv.gz"))
    for field, code in [("fluency_z", "fl"), ("adequacy_z", "ad")]:
        expected = pd.read_csv(folder / f"fa-en.{code}.csv.gz").set_index("SEGID").MEANSCORE.to_dict()
        found = Translation.objects.filter(passage__source_language="fa").values_list(
            "passage__position", field
        )
        assert dict(found) == pytest.approx(expected, abs=1e-9)


def test_wmt16_joins_to_the_known_counts_and_means(bank, real_data):
    folder = real_data / "wmt16"
    bank.load(*folder.glob("*csen*"), *folder.glob("*cs-en*"))
    assert (Translation.objects.count(), Translation.objects.exclude(adequacy=None).count()) == (14995, 12240)
    assert set(Passage.objects.values_list("source_language", "target_language")) == {("cs", "en")}
    for system, means in {"uedin-nmt": [75.384, 0.207], "cu-mergedtrees": [55.784, -0.503]}.items():
        found = Translation.objects.filter(system=system).aggregate(Avg("adequacy"), Avg("adequacy_z"))
        assert list(found.values()) == pytest.approx(means, abs=0.0005)


def test_mqm_keeps_every_row(bank, real_data):
    bank.load(real_data / "mqm/mqm_ted_zhen.tsv.gz")
    translations = list(Translation.objects.all())
    assert (len(translations), len({each.system for each in translations})) == (7935, 15)
    # A translation with no error has one row that says so.
    assert sum(max(1, len(each.errors) + len(each.source_errors)) for each in translations) == 9915
    assert not any("<v>" in each.text for each in translations)


def test_mlqe_tags_mark_the_tagged_words(bank, real_data):
    path = real_data / "mlqe-ru-en/train.csv.gz"
    bank.load(path)
    assert Translation.objects.aggregate(mean=Avg("adequacy"))["mean"] == pytest.approx(68.195, abs=0.0005)
    rows = pd.read_csv(path, keep_default_na=False)
    assert len(rows) == 7000
    for translation, row in zip(Translation.objects.all(), rows.itertuples(), strict=True):
        slots = ["", *(slot for word in row.mt_tok.split() for slot in (word, ""))]
        bad = [slot for slot, tag in zip(slots, row.tags.split(), strict=True) if tag == "BAD"]
        assert [translation.text[error["start"] : error["end"]] for error in translation.errors] == bad
        assert " ".join(f"{source}-{word}" for source, word in translation.alignments) == row.alignments


def test_a_table_with_a_column_for_each_system(bank, real_data):
    bank.load(real_data / "en-es/newstest2013_with_mt.csv.gz")
    assert (Passage.objects.count(), Translation.objects.count()) == (3000, 12000)
