"""Kombu's filesystem transport, made safe for a reader that polls quickly."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # Fanout keeps the bindings in files. A full disk leaves such a file empty, and its queue's
    # worker can then never start. Each process declares its own bindings, so memory suffices.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # Kombu writes in place, and a half-written message kills the worker that reads it.
        temp_path = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4().hex}"
        try:
            temp_path.write_text(dumps(payload))
            temp_path.rename(temp_path.with_suffix(f".{queue}.msg"))
        finally:
            temp_path.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
