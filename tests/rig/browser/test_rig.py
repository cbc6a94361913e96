"""The rig does to a page what it says, in every engine."""

import pytest

from surveys.models import Participant
from tests.rig.browser.profiles import PHONE
from tests.studies import EVERY_KIND, published

FETCH = "fetch('/health/', {method: 'POST', body: 'x'}).then(() => 'answered', () => 'failed')"


def test_tabs_share_cookies_and_storage_and_browsers_do_not(tab, new_tab):
    tab.start(published(EVERY_KIND))
    tab.run("(localStorage.note = 'kept', document.cookie = 'note=kept')")
    for other, expected in ((tab.second_tab(), ["kept", True]), (new_tab(), [None, False])):
        other.open(tab.url)
        assert other.run("[localStorage.getItem('note'), document.cookie.includes('note')]") == expected
    assert Participant.objects.count() == 1


def test_a_browsers_settings_reach_the_page(new_tab):
    tab = new_tab(size=PHONE, storage=False, first_script="window.first = document.scripts.length;")
    tab.start(published(EVERY_KIND))
    assert tab.run("[innerWidth, window.first]") == [360, 1]
    assert tab.run("() => { try { localStorage } catch (error) { return error.name } }") == "SecurityError"
    tab.assert_usable()
    tab.profile.javascript = False
    tab.reload()
    assert tab.run("performance.getEntriesByType('resource').length") > 0
    assert tab.run("window.first") is None
    tab.choose("Low")
    assert tab.field("Low").is_selected()


def test_each_fault_reaches_the_server_and_the_page_as_it_says(tab, network):
    tab.open(published(EVERY_KIND).get_absolute_url())
    with network.drop_request("POST /health/", times=1):
        assert (tab.run(FETCH), len(network.answered("POST"))) == ("failed", 0)
    with network.drop_reply("POST /health/", times=1):
        assert (tab.run(FETCH), len(network.answered("POST"))) == ("failed", 1)
    with network.hold_request("POST /health/") as hang:
        tab.run(f"void {FETCH}.then((outcome) => window.outcome = outcome)")
        assert (hang.wait().reply, tab.run("window.outcome")) == (None, None)
    assert tab.until("window.outcome") == "answered"
    with network.repeat("POST /health/"):
        assert tab.run(FETCH) == "answered"


def test_a_reload_fails_while_the_network_is_cut_and_works_after(tab, network):
    tab.start(published(EVERY_KIND))
    address = tab.url
    with network.cut():
        tab.reload()
        assert not tab.all("#answers")
    tab.open(address)
    tab.sees("Mood?")


@pytest.mark.chromium
def test_chromium_brings_a_page_back_from_its_cache(tab):
    tab.open("/static/survey.css")
    tab.run("window.left = true")
    tab.open("/static/survey.js")
    tab.back()
    assert tab.run("window.left")
