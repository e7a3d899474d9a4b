"""Starts the system's Firefox or WebKitGTK under Selenium, or skips the test."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from selenium import webdriver

from benchmarks.harness.server import run_process
from benchmarks.harness.waiting import wait_until


def require_program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"{names[0]} is not installed: see docs/contributing.md")


@contextmanager
def run_null_sound_server():
    """Yield the address of a PulseAudio server that discards its sound."""
    with TemporaryDirectory() as directory:
        socket_path = Path(directory, "socket")
        command = [
            require_program("pulseaudio"),
            *("-n", "--exit-idle-time=-1", "--use-pid-file=no", "--load=module-null-sink"),
            f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket_path}",
        ]
        with run_process(*command, HOME=directory, XDG_RUNTIME_DIR=directory):
            wait_until(socket_path.exists, 30)
            yield f"unix:{socket_path}"


@contextmanager
def run_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("firefox-esr", "firefox")
    options.add_argument("--headless")
    driver_path = require_program("geckodriver")
    # Without a sound device, Firefox reports an error on the audio element.
    with run_null_sound_server() as address:
        service = webdriver.FirefoxService(driver_path, env={**os.environ, "PULSE_SERVER": address})
        with webdriver.Firefox(options, service) as driver:
            yield driver


@contextmanager
def run_virtual_display():
    command = [require_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with run_process(*command) as process:
        yield f":{process.stdout.readline().strip()}"


@contextmanager
def run_webkit():
    driver_path = require_program("WebKitWebDriver")
    browser_path = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    if browser_path is None:
        pytest.skip("WebKitGTK's MiniBrowser is not installed: see docs/contributing.md")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(browser_path)
    options.add_argument("--automation")
    with run_virtual_display() as display:
        service = webdriver.WebKitGTKService(driver_path, env={**os.environ, "DISPLAY": display})
        with webdriver.WebKitGTK(options, service) as driver:
            yield driver
