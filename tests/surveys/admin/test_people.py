import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from tests.workspace.saving.tabs import Tab, at_once, logged_in

REFUSAL = "is the only active superuser"


def url(action, person):
    return reverse(f"admin:auth_user_{action}", args=[person.pk])


def superusers():
    return User.objects.filter(is_superuser=True, is_active=True).count()


@pytest.mark.parametrize("box", ["is_superuser", "is_active"])
def test_the_only_active_superuser_cannot_untick_themselves(admin_client, admin_user, box):
    other = User.objects.create_superuser("other", is_active=False)
    tab = Tab(admin_client, url("change", admin_user))
    assert REFUSAL in tab.send({box: None}).text
    assert superusers() == 1
    Tab(admin_client, url("change", other)).save({"is_active": "on"})
    tab.save()
    assert superusers() == 1


def test_nor_delete_themselves_or_turn_off_their_password(admin_client, admin_user, researcher):
    assert REFUSAL in admin_client.post(url("delete", admin_user), {"post": "yes"}, follow=True).text
    unsetting = {"usable_password": "false", "unset-password": "1"}
    assert REFUSAL in admin_client.post(url("password_change", admin_user), unsetting).text
    admin_client.post(url("delete", researcher), {"post": "yes"})
    assert User.objects.get().has_usable_password()


@pytest.mark.parametrize("deleting", [False, True])
def test_one_is_left_when_two_remove_each_other_at_once(transactional_db, deleting):
    one, other = (User.objects.create_superuser(name) for name in ("one", "other"))
    pairs = [(logged_in(one), other), (logged_in(other), one)]
    if deleting:
        tabs, sent = [Tab(client, url("delete", whom), "yes") for client, whom in pairs], {}
    else:
        tabs, sent = [Tab(client, url("change", whom)) for client, whom in pairs], {"is_superuser": None}
    at_once(lambda: tabs[0].send(sent), lambda: tabs[1].send(sent))
    assert superusers() == 1
