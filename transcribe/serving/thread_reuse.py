"""ASGI middleware that reuses request threads, and with them their SQLite connections.

Django starts a thread for each request. Opening SQLite in it costs half as much CPU as a poll.
"""

from concurrent.futures import ThreadPoolExecutor

from asgiref.sync import ThreadSensitiveContext
from django.db import connections

from transcribe.serving.asgi_types import Application, Receive, Scope, Send

MAX_IDLE_THREAD_COUNT = 32


class ThreadReuseMiddleware:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._idle_executors: list[ThreadPoolExecutor] = []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        executor = self._idle_executors.pop() if self._idle_executors else ThreadPoolExecutor(1)
        try:
            async with ThreadSensitiveContext(executor=executor):
                await self._application(scope, receive, send)
        except BaseException:
            _shut_down_executor(executor)
            raise
        if len(self._idle_executors) < MAX_IDLE_THREAD_COUNT:
            self._idle_executors.append(executor)
        else:
            _shut_down_executor(executor)


def _shut_down_executor(executor: ThreadPoolExecutor) -> None:
    """Close the thread's connection, which would otherwise wait for a garbage collection."""
    executor.submit(connections.close_all)
    executor.shutdown(wait=False)
