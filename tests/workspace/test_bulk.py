import pytest
from django.core.management import call_command
from django.db.models import TextField
from django.db.models.functions import Cast

from surveys.models import Response
from tests.studies import EVERY_KIND, published
from tests.visitors import Visitor
from workspace.bulk import insert_rows

FIELDS = ["participant", "position", "page", "answers", "option_orders"]


def stored_orders():
    """As the database's own text, since Django reads both kinds of null as None."""
    return list(
        Response.objects.order_by("position").values_list(Cast("option_orders", TextField()), flat=True)
    )


@pytest.mark.django_db(transaction=True, databases="__all__")
def test_sql_null_and_json_null_stay_apart_through_inserts_and_a_backup(tmp_path):
    participant = Visitor(published(EVERY_KIND)).submit().participant.pk
    before = stored_orders()
    insert_rows(Response, FIELDS, [(participant, 10, 0, {}, None), (participant, 11, 0, {}, "null")])
    texts = [
        (participant, 12, 0, "{}", None),
        (participant, 13, 0, "{}", "null"),
        (participant, 14, 0, "{}", "[1]"),
    ]
    insert_rows(Response, FIELDS, texts, json_as_text=True)
    expected = [*before, "null", '"null"', None, "null", "[1]"]
    assert stored_orders() == expected
    call_command("backup", tmp_path / "backup")
    call_command("restore", tmp_path / "backup", "--replace")
    assert stored_orders() == expected
