"""The client of the long-lived MFA subprocess. `server.py` documents the protocol."""

import atexit
import json
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import RLock, Timer
from typing import Any

from aligner.exceptions import MfaError
from aligner.mfa.environment import MfaEnvironment

SERVER_SCRIPT = Path(__file__).with_name("server.py")
# Far longer than start-up on a busy machine plus the longest passage.
REQUEST_TIMEOUT_SECONDS = 120.0


class MfaClient:
    """Starts the subprocess on the first request, and restarts it if it has exited."""

    def __init__(
        self, environment: MfaEnvironment, timeout_seconds: float = REQUEST_TIMEOUT_SECONDS
    ) -> None:
        self.environment = environment
        self.timeout_seconds = timeout_seconds
        # The subprocess's total CPU time on requests.
        self.cpu_seconds = 0.0
        self.process: subprocess.Popen[bytes] | None = None
        self._lock = RLock()

    def send_request(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            line = self._exchange_line(json.dumps(request).encode() + b"\n")
            if not line.endswith(b"\n"):
                self.close()
                raise MfaError("MFA's process stopped without an answer.")
            response: dict[str, Any] = json.loads(line)
            self.cpu_seconds += response["cpu_seconds"]
        if "error" in response:
            raise MfaError("MFA failed. %(cause)s", cause=response["error"].splitlines()[0][:200])
        return response

    def close(self) -> None:
        with self._lock:
            if process := self.process:
                self.process = None
                # Popen's context manager closes the pipes and waits for the process.
                with suppress(BrokenPipeError), process:
                    process.kill()

    def _exchange_line(self, request: bytes) -> bytes:
        """Return the response line, which is incomplete if the process exited or timed out."""
        process = self._ensure_process()
        assert process.stdin and process.stdout
        watchdog = Timer(self.timeout_seconds, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            return process.stdout.readline()
        except BrokenPipeError:
            return b""
        except BaseException:
            # The response may still arrive, and would be read as the next request's.
            self.close()
            raise
        finally:
            watchdog.cancel()

    def _ensure_process(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.close()
            self.process = subprocess.Popen(
                self.environment.build_python_command(SERVER_SCRIPT),
                env=self.environment.build_process_environ(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self.process


@cache
def get_shared_client(environment: MfaEnvironment) -> MfaClient:
    """Return this process's client, which serves all models."""
    client = MfaClient(environment)
    atexit.register(client.close)
    return client
