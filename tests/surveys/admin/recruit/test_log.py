from surveys.admin.frame import page_url
from tests.studies import EVERY_KIND, draft, published
from tests.workspace.saving.tabs import Tab


def test_each_live_setting_is_logged_with_its_old_and_new_value(admin_client, admin_user):
    study = published(EVERY_KIND)
    url, group = page_url(study, "recruit"), study.tallies.get().group
    address = "https://example.org/" + "x" * 900
    Tab(admin_client, url).save({"complete-code": "OLD", "require_id": "on", f"target-{group}": 0})
    Tab(admin_client, url).save()
    Tab(admin_client, url).save({"complete-code": "NEW", "full-url": address, "place_minutes": 45})
    assert sorted(study.log.values_list("action", flat=True)) == [
        "Changed the code of the ending “Complete” from nothing to “OLD”",
        "Changed the code of the ending “Complete” from “OLD” to “NEW”",
        f"Changed the return address of the ending “Full” from nothing to “{address}”",
        "Changed the setting “minutes before a place is freed” from 30 to 45",
        "Changed the setting “require an ID” from off to on",
        f"Changed the target of the group “{group}” from nothing to 0",
    ]
    assert {entry.user for entry in study.log.all()} == {admin_user}
    assert f'href="{page_url(study, "log")}">Log</a>' in admin_client.get(url).text


def test_publishing_and_opening_are_logged_once(admin_client):
    study = draft(EVERY_KIND)
    for _ in range(2):
        admin_client.post(page_url(study, "publish"))
    assert [entry.action for entry in study.log.reverse()] == ["Published version 1", "Opened the study"]
