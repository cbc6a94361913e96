import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from analysis.tables import File
from surveys.records.storing import Record, store_records
from tests.studies import EVERY_KIND, published
from tests.surveys.exporting.helpers import exported_bytes, import_file

AWKWARD = [
    "None",
    "NA",
    "007",
    "=1+1",
    "'=1+1",
    "-1",
    "1.0",
    "a\nb",
    "a\r\nb",
    '"',
    "}\n{",
    " x ",
    "é;\t",
    "😀",
]
TEXT = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
NAME = TEXT.map(str.strip).filter(lambda name: name.strip(".") and name.isprintable())
PARTS = {
    "mood": st.integers(-1, 1),
    "pet": st.integers(1, 3),
    "tools": st.lists(st.integers(0, 1), min_size=3, max_size=3).filter(any),
    "sure": st.integers(0, 100),
    "age": st.floats(18, 120),
    "liking": st.permutations([1, 2, 3]),
}
REMARK = {"remark": TEXT.filter(str.strip)}
PERSON = st.one_of(
    st.tuples(st.just("complete"), st.fixed_dictionaries(PARTS, optional=REMARK)),
    st.tuples(st.just("incomplete"), st.fixed_dictionaries({}, optional=PARTS | REMARK)),
    st.tuples(st.just("withdrawn"), st.just({})),
)


def by_column(answers):
    lists = {name: value for name, value in answers.items() if isinstance(value, list)}
    spread = {f"{name}_{code}": part for name in lists for code, part in enumerate(lists[name], 1)}
    return {name: value for name, value in answers.items() if name not in lists} | spread


@pytest.mark.django_db
def test_an_export_imported_into_a_copy_exports_the_same():
    study, copy = published(EVERY_KIND), published(EVERY_KIND, slug="copy")
    version = study.current_version
    group = version.design.groups[0].key

    @given(st.dictionaries(NAME, PERSON, max_size=5))
    def round_trip(people):
        records = [
            Record(code, group, s, by_column(answers), version) for code, (s, answers) in people.items()
        ]
        with transaction.atomic():
            store_records(study, records)
            wide = File("wide.csv", exported_bytes(study))
            assert len(import_file(copy, wide).new) == len(people)
            assert exported_bytes(copy) == wide.data
            assert not import_file(study, wide).new
            transaction.set_rollback(True)

    round_trip()
