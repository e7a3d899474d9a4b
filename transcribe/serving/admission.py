"""ASGI middleware that queues requests for `transcribe.core.admission`."""

import asyncio

from transcribe.core.admission import hold_lease
from transcribe.serving.asgi_types import Application, Event, Receive, Scope, Send


class AdmissionMiddleware:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._lock = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with hold_lease(self._lock) as lease:

            async def release_and_send(event: Event) -> None:
                lease.release()
                await send(event)

            await self._application(scope, receive, release_and_send)
