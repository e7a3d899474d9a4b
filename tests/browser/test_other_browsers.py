"""A volunteer's main flow in Firefox and in WebKit, the engine of Safari."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By

from benchmarks.harness.waiting import wait_until
from tests.browser.editor import GET_TEXT_CENTER_SCRIPT, get_word
from tests.browser.video import READ_PICTURE_SCRIPT, add_video, parse_picture
from tests.browser.webdriver import run_firefox, run_webkit
from tests.factories import PASSWORD
from transcribe.restrictions.services.restrictions import create_restriction

pytestmark = [pytest.mark.verify, pytest.mark.alone]

TIMEOUT_SECONDS = 40
FIND_LINE_SCRIPT = (
    "[...document.querySelectorAll('.cm-line')].find(line => line.textContent.includes({!r}))"
)


@pytest.fixture(params=[run_firefox, run_webkit], ids=["firefox", "webkit"])
def driver(request):
    with request.param() as running_driver:
        running_driver.set_window_size(1280, 900)
        yield running_driver


def evaluate_script(driver, expression):
    return driver.execute_script(
        f"const audio = document.querySelector('audio'); return {expression}"
    )


def wait_for_script(driver, expression):
    wait_until(lambda: evaluate_script(driver, f"!!({expression})"), TIMEOUT_SECONDS)


def wait_for_applied_line(driver, text):
    state = f"{FIND_LINE_SCRIPT.format(text)}?.dataset.state"
    wait_for_script(driver, f"['accepted', 'flagged'].includes({state})")


def wait_for_picture(driver, is_expected):
    """Wait until `is_expected` accepts the audio's time and the picture's."""

    def has_expected_picture():
        picture = parse_picture(evaluate_script(driver, f"({READ_PICTURE_SCRIPT})()"))
        return picture and is_expected(*picture)

    wait_until(has_expected_picture, TIMEOUT_SECONDS)


def click_word(driver, line_text, word, click_count=1):
    line = FIND_LINE_SCRIPT.format(line_text)
    x, y = evaluate_script(driver, f"({GET_TEXT_CENTER_SCRIPT})({line}, {word!r})")
    actions = ActionBuilder(driver)
    actions.pointer_action.move_to_location(x, y)
    for _ in range(click_count):
        actions.pointer_action.click()
    actions.perform()


def click_element(driver, selector):
    driver.find_element(By.CSS_SELECTOR, selector).click()


def send_keys(driver, *keys):
    ActionChains(driver).send_keys(*keys).perform()


def test_volunteer_corrects_a_video(driver, server, recording, volunteer):
    add_video(recording)
    driver.get(f"{server.url}/r/{recording.pk}/?t=25")
    driver.find_element(By.NAME, "login").send_keys(volunteer.username)
    driver.find_element(By.NAME, "password").send_keys(PASSWORD, Keys.ENTER)
    wait_for_script(driver, "document.querySelector('.cm-line.current') && audio.readyState")
    driver.execute_script(
        "window.errors = []; addEventListener('error', event => errors.push(event.message));"
        "addEventListener('unhandledrejection', event => errors.push(String(event.reason)))"
    )
    wait_for_picture(driver, lambda time, picture: picture == pytest.approx(25, abs=0.1))

    click_word(driver, "You can hear", "clock")
    start = get_word(recording, "clock,").start
    wait_for_script(driver, f"Math.abs(audio.currentTime - {start}) < 0.05")
    wait_for_picture(driver, lambda time, picture: picture == pytest.approx(start, abs=0.1))

    click_word(driver, "You can hear", "doll", click_count=2)
    send_keys(driver, "dog")
    wait_for_script(driver, f"{FIND_LINE_SCRIPT.format('a dog that')}?.dataset.state == 'unsent'")
    send_keys(driver, Keys.ENTER)
    wait_for_applied_line(driver, "a dog that")
    assert [(edit.old_text, edit.text) for edit in recording.edits.all()] == [("doll", "dog")]

    # Confirming the sentence plays the next one.
    send_keys(driver, Keys.ENTER)
    wait_until(lambda: recording.edits.count() == 2, TIMEOUT_SECONDS)
    wait_for_script(driver, "!audio.paused")
    start = evaluate_script(driver, "audio.currentTime")
    wait_for_picture(driver, lambda time, picture: time > start + 5 and abs(picture - time) < 0.2)
    click_element(driver, "[data-command=toggle-playback]")
    wait_for_script(driver, "audio.paused")

    time = evaluate_script(driver, "audio.currentTime")
    create_restriction(recording, (time - 1, time + 1), "private", None)
    wait_for_picture(driver, lambda time, picture: picture is None)
    assert evaluate_script(driver, "audio.currentTime") == pytest.approx(time, abs=0.1)

    driver.set_window_size(800, 900)
    wait_for_script(driver, "document.querySelector('#tools-toggle').offsetWidth")
    click_element(driver, "#tools-toggle")
    click_element(driver, "[data-command=open-audio-settings]")
    driver.find_element(By.NAME, "boost").send_keys(Keys.END, Keys.ESCAPE)
    wait_for_script(driver, "!document.querySelector('dialog[open]')")
    click_element(driver, "[data-command=toggle-playback]")
    wait_for_script(driver, f"audio.currentTime > {time + 1}")
    assert evaluate_script(driver, "errors") == []
