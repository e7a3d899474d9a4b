"""Invitation links for several users."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from tests.factories import create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import NO_ROLE, Invitation, Role
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.members.services.account_deletion import delete_account
from transcribe.members.services.invitations import accept_invitation
from transcribe.members.services.roles import set_role

API_URL = "/api/collections/tapes/invitations/"


def create_invitation(client, **fields):
    return client.post(API_URL, {"role": "volunteer", **fields}, "application/json")


def join_collection(client):
    return client.post(f"/api/join/{Invitation.objects.get().token}/")


def get_remaining_days():
    return round((Invitation.objects.get().expires - timezone.now()) / timedelta(days=1))


def test_invitation_defaults_to_one_use_and_14_days(owner_client):
    invitation = create_invitation(owner_client).json()
    assert (invitation["max_uses"], invitation["use_count"], get_remaining_days()) == (1, 0, 14)


def test_link_admits_users_up_to_its_limit_and_counts_each_once(collection, owner_client):
    owner_client.post("/c/tapes/people/invitations/", {"role": 2, "max_uses": 2, "days": 90})
    assert get_remaining_days() == 90
    first, second, third = (EditorClient(create_user(name)) for name in ("a", "b", "c"))
    assert [join_collection(first).status_code for _ in range(2)] == [200, 200]
    assert "used by 1 of 2" in owner_client.get("/c/tapes/people/invitations/").text
    assert [join_collection(client).status_code for client in (second, third)] == [200, 404]
    roles = [get_effective_role(collection, client.user) for client in (first, second, third)]
    assert roles == [Role.VOLUNTEER, Role.VOLUNTEER, NO_ROLE]
    assert first.get(Invitation.objects.get().get_absolute_url())["Location"] == "/c/tapes/"
    assert owner_client.get(API_URL).json()["total"] == 0

    delete_account(first.user)
    assert join_collection(third).status_code == 404


@pytest.mark.parametrize("fields", [{"max_uses": 0}, {"max_uses": 1001}, {"days": 366}])
def test_out_of_range_limit_is_rejected(owner_client, fields):
    assert create_invitation(owner_client, **fields).json()["detail"].startswith(*fields)
    page = owner_client.post("/c/tapes/people/invitations/", {"role": 2, **fields})
    assert "errorlist" in page.text and not Invitation.objects.exists()


def test_removed_user_cannot_rejoin_with_the_same_link(collection, owner_client, outsider_client):
    create_invitation(owner_client, max_uses=5)
    join_collection(outsider_client)
    set_role(collection, outsider_client.user, NO_ROLE)
    assert "used this link before" in join_collection(outsider_client).json()["detail"]
    assert not outsider_client.user.memberships.exists()
    assert Invitation.objects.get().use_count == 1


def test_limit_holds_under_concurrent_use(collection, owner_client):
    create_invitation(owner_client, max_uses=3)
    invitation = Invitation.objects.select_related("collection").get()
    users = 2 * [create_user(f"student{index}") for index in range(5)]
    barrier = Barrier(len(users))

    def accept_concurrently(user):
        barrier.wait(timeout=30)
        try:
            accept_invitation(invitation, user)
        except ServiceError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(users)) as executor:
        assert sum(executor.map(accept_concurrently, users)) == 6
    assert collection.memberships.filter(role=Role.VOLUNTEER).count() == 3
    assert Invitation.objects.get().use_count == 3
