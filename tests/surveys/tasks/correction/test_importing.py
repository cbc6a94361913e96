import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from analysis.errors import InputError
from stimuli.models import Translation

pytestmark = pytest.mark.django_db
FILE = """sl: the red door
tl: la puerta rojo
al: ((1,1),(2,3),(3,2))
tl: el portón rojo

sl: I am singing
tl: cantó
al: ((1 2 3,1))
"""
EXPECTED = [
    ("1", "the red door", "mt-1", "la puerta rojo", [[0, 0], [1, 2], [2, 1]]),
    ("1", "the red door", "mt-2", "el portón rojo", []),
    ("2", "I am singing", "mt-1", "cantó", [[0, 0], [1, 0], [2, 0]]),
]


def imported(tmp_path, text):
    (tmp_path / "sentences.txt").write_text(text)
    call_command("import_stimuli", str(tmp_path / "sentences.txt"), "--collection", "c")
    return list(
        Translation.objects.values_list("passage__key", "passage__source", "system", "text", "alignments")
    )


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        "My sentences\n\n" + FILE.replace("\n", " \r\n").replace("tl:", "- TL :").replace(",", ", "),
        FILE.replace("tl: el", "# another\nsl: the red door\ntl: el"),
    ],
)
def test_sentences_come_with_their_translations_and_alignments(tmp_path, text):
    assert imported(tmp_path, text) == EXPECTED
    assert Translation.objects.first().words == [[0, 2], [3, 9], [10, 14]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(2,3)", "(2,4)", r"line 3: \(2,4\) does not link one of 3 source words to one of 3"),
        ("(1,1)", "(0,0)", "line 3: .* counting from 1"),
        ("((1 2 3,1))", "0-0", "line 8: write the alignment as"),
        ("tl: el", "el", "line 4: the line starts with none"),
        ("tl: cantó\n", "", "line 6: this sl: has no tl:"),
        ("sl: the red door\n", "", "line 1: tl: must come after sl:"),
    ],
)
def test_a_fault_is_named_with_its_line_and_nothing_is_imported(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, FILE.replace(old, new))
    assert not Translation.objects.exists()


def test_the_upload_page_knows_the_format(admin_client):
    upload = {"files": SimpleUploadedFile("sentences.txt", FILE.encode())}
    page = admin_client.post(reverse("admin:stimuli_collection_import"), upload, follow=True).text
    assert "2 new passages and 3 new translations" in page
