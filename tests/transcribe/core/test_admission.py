import asyncio

import pytest

from transcribe.core import admission


@pytest.mark.parametrize(
    ("lease_seconds", "releases_early", "expected_order"),
    [(60, False, "aAbB"), (60, True, "abBA"), (0, False, "abBA")],
    ids=["in order of arrival", "released before a wait", "expired lease"],
)
def test_request_waits_only_for_an_active_lease(
    monkeypatch, lease_seconds, releases_early, expected_order
):
    monkeypatch.setattr(admission, "LEASE_SECONDS", lease_seconds)
    lock, events = asyncio.Lock(), []

    async def handle_request(name, duration_seconds):
        async with admission.hold_lease(lock):
            events.append(name)
            if releases_early:
                await asyncio.to_thread(admission.release_lease)
            await asyncio.sleep(duration_seconds)
            events.append(name.upper())

    async def handle_both_requests():
        await asyncio.gather(handle_request("a", 0.3), handle_request("b", 0))

    asyncio.run(handle_both_requests())
    assert "".join(events) == expected_order
