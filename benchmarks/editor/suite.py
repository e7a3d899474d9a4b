"""`python -m benchmarks editor`: the editor and the reading page in Chromium, on a real server."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.server import build_site_variables, run_server, run_site_module

LONG_RECORDING_PATH, SHORT_RECORDING_PATH = "/r/1/?t=7230", "/r/2/?t=30"
PATH_BY_MEASUREMENT = {
    "4 hours: text and playback ready, ms": LONG_RECORDING_PATH,
    "4 hours: reading page ready, ms": "/r/3/read/?t=7230",
}
PAGE_LOAD_COUNT = 7
LOAD_TARGET_MS = 1000
DISPLAY_FRAME_MS = 1000 / 60
TYPED_TEXT = " and then they all went home"
TYPING_ROUND_COUNT = 10
KEYSTROKE_INTERVAL_MS = 80

# A message posted from an animation frame is delivered once that frame has been painted.
INSTRUMENTATION_SCRIPT = """
    const waitForPaint = () => new Promise(resolve => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now());
        channel.port2.postMessage(0);
    }));
    const waitUntilPainted = async isReady => {
        while (!isReady()) await waitForPaint();
        return waitForPaint();
    };
    window.textReady = waitUntilPainted(() => {
        const current = document.querySelector('.cm-line.current, #word-highlight');
        const bounds = current?.getBoundingClientRect();
        return bounds?.top > 0 && bounds.bottom < innerHeight;
    });
    window.audioReady = waitUntilPainted(() => {
        const audio = document.querySelector('audio');
        return audio?.readyState >= audio?.HAVE_FUTURE_DATA && !audio.seeking && audio.currentTime;
    });
    window.keyLatencies = [];
    addEventListener('keydown', async ({key, timeStamp}) => {
        if (key.length == 1) keyLatencies.push(await waitForPaint() - timeStamp);
    }, true);
"""


def open_page(
    browser: Browser, server_url: str, session_key: str, path: str
) -> tuple[Page, float, float]:
    """Return a page with an empty cache, and the milliseconds until its text and audio loaded."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.add_cookies([{"name": "sessionid", "value": session_key, "url": server_url}])
    page = context.new_page()
    page.add_init_script(INSTRUMENTATION_SCRIPT)
    page.goto(server_url + path, wait_until="commit")
    text_ms, audio_ms = page.evaluate("Promise.all([textReady, audioReady])")
    return page, text_ms, audio_ms


def measure_load_time(
    browser: Browser, server_url: str, session_key: str, word_count: int, name: str, path: str
) -> Measurement:
    timings = []
    for _ in range(PAGE_LOAD_COUNT):
        page, text_ms, audio_ms = open_page(browser, server_url, session_key, path)
        timings.append((max(text_ms, audio_ms), text_ms, audio_ms))
        page.context.close()
    ready_ms, text_ms, audio_ms = map(median, zip(*timings, strict=True))
    note = (
        f"text {text_ms:.0f}, audio {audio_ms:.0f}; median of {PAGE_LOAD_COUNT}; "
        f"{word_count:,} words"
    )
    return Measurement(name, ready_ms, LOAD_TARGET_MS, lower_is_better=True, note=note)


def measure_typing_latency(
    browser: Browser, server_url: str, session_key: str
) -> Iterator[Measurement]:
    pages = [
        open_page(browser, server_url, session_key, path)[0]
        for path in (SHORT_RECORDING_PATH, LONG_RECORDING_PATH)
    ]
    # Interleave the pages, so that background load affects both equally.
    for _ in range(TYPING_ROUND_COUNT):
        for page in pages:
            page.keyboard.press("End")
            page.keyboard.type(TYPED_TEXT, delay=KEYSTROKE_INTERVAL_MS)
            assert page.locator(".current .unsaved").inner_text().endswith(TYPED_TEXT.strip())
            page.get_by_role("button", name="Discard").click()
    short_ms, long_ms = (float(np.percentile(page.evaluate("keyLatencies"), 95)) for page in pages)
    note = f"{TYPING_ROUND_COUNT * len(TYPED_TEXT)} keys"
    yield Measurement("1 minute: keystroke to paint, p95 ms", short_ms, note=note)
    yield Measurement("4 hours: keystroke to paint, p95 ms", long_ms, note=note)
    target_ms = round(DISPLAY_FRAME_MS, 1)
    name = "4 hours minus 1 minute, ms"
    yield Measurement(name, long_ms - short_ms, target_ms, lower_is_better=True)


def run_benchmark() -> Iterator[Measurement]:
    with TemporaryDirectory() as data_directory:
        variables = build_site_variables(Path(data_directory))
        run_site_module("benchmarks.editor.seed_recordings", variables)
        with run_server(cwd=None, **variables) as server, sync_playwright() as playwright:
            client = server.create_first_admin()
            session_key = client.cookies["sessionid"]
            segments = client.get("/api/recordings/1/transcript/").json()["segments"]
            word_count = sum(len(segment["words"]) for segment in segments)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for name, path in PATH_BY_MEASUREMENT.items():
                yield measure_load_time(browser, server.url, session_key, word_count, name, path)
            yield from measure_typing_latency(browser, server.url, session_key)
