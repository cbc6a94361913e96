"""Uploads of items that could cost the researcher the items that they have."""

from surveys.admin.frame import page_url
from surveys.models import Block
from tests.surveys.admin.pages import row, upload


def preview_of(client, study, table):
    address = page_url(study, "item_import", row(study, Block, "translations").pk)
    return client.get(upload(client, address, table))


def test_a_file_that_lacks_some_items_does_not_offer_to_remove_them(client, study):
    page = preview_of(client, study, "item,translation\nt1,Mended.\n")
    assert not page.context["form"]["replace"].value()
    assert "already has an item named “t1”" in page.context["to_do"][0]
    assert 'name="confirm"' not in page.text


def test_a_file_with_every_item_offers_to_replace_them(client, study):
    page = preview_of(client, study, "item,translation\n" + "".join(f"t{n},Mended.\n" for n in range(1, 6)))
    assert page.context["form"]["replace"].value()


def test_a_refusal_names_the_column_that_was_not_understood(client, study):
    page = preview_of(client, study, "translation,gist opt 1,gist option 2\nIt rose.,Up,Down\n")
    assert "left out: gist opt 1" in page.context["problem"]
