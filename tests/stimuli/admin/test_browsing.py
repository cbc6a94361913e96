from stimuli.admin.frame import page_url
from stimuli.models import Collection, Translation
from tests.browsers import assert_accessible, press

SHORT_SCALE = "passage,translation,fluency,adequacy\n1,A,3,3\n2,B,4,4\n3,C,5,5\n"


def address(name="collection_change"):
    return page_url(Collection.objects.get(), name)


def test_passages_with_no_translation_are_listed_and_searched(bank, admin_client):
    bank.table("source,reference\n" + "".join(f"Frase {n}.,Sentence {n}.\n" for n in range(50)))
    page = admin_client.get(address()).text
    assert "50 passages with no translation" in page and "Frase 39." in page
    assert "Sentence 49." in admin_client.get(address(), {"passages": 2}).text
    found = admin_client.get(address(), {"search": "frase 47"}).context["untranslated"]
    assert [each.reference for each in found] == ["Sentence 47."]
    assert "Nothing fits" in admin_client.get(address(), {"search": "absent"}).text


def test_reversed_bounds_are_named_and_every_filter_is_kept(bank, admin_client):
    bank.table(SHORT_SCALE)
    page = admin_client.get(address(), {"search": "kept", "fluency": [5, 3]}).text
    assert "lower one first" in page and 'value="kept"' in page and 'name="fluency" value="5"' in page


def test_default_thresholds_state_their_scale_and_take_another(bank, admin_client):
    bank.table(SHORT_SCALE)
    assert "fluency from 1 to 5" in bank.run("label_stimuli", "c")
    assert bank.columns("label") == [("",), ("good",), ("good",)]
    assert "fluency from 1 to 5" in admin_client.get(address("labels")).text
    page = admin_client.get(address("labels"), {"units": "raw", "scale": [1, 7]}).text
    assert 'name="fluency_low_0" value="5.5"' in page
    assert "beyond 1 to 4" in admin_client.get(address("labels"), {"scale": [1, 4]}, follow=True).text
    bank.run("label_stimuli", "c", "--scale=0:6")
    assert bank.columns("label") == [("",), ("",), ("good",)]


def test_a_metric_against_another_system_says_so(bank, admin_client):
    bank.table("passage,reference,system,translation\n1,The cat.,a,A cat.\n1,The cat.,b,One cat.\n")
    bank.run("score_stimuli", "c", "--against=b")
    assert "BLEU against b" in admin_client.get(address()).text
    assert "with b, and not with the references" in admin_client.get(address("collection_scores")).text


def test_ticks_last_across_pages_and_a_refusal(bank, admin_page, live_server, researcher):
    bank.table("passage,translation\n" + "".join(f"{n},Text {n}.\n" for n in range(45)))
    Collection.objects.update(owner=researcher)
    page = admin_page
    page.goto(live_server.url + address())
    page.get_by_label("Tick 3 by").check()
    press(page, "Join into one")
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Tick 42 by").check()
    assert page.locator("[data-tick-count]").inner_text() == "2 ticked, 1 not on this page"
    assert_accessible(page)
    press(page, "Send to a study")
    sent = Translation.objects.filter(text__in=["Text 3.", "Text 42."])
    assert page.url.endswith(f"translations={sent[0].pk},{sent[1].pk}")
    page.go_back()
    assert not page.get_by_label("Tick 42 by").is_checked()
