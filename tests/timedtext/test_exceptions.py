import json
import pickle
from pathlib import Path

import numpy as np

from timedtext.exceptions import DoslovaError, FormatError, Message

CATALOG = {
    "": "header",
    "Line %(number)d: %(cause)s": "Řádek %(number)d: %(cause)s",
    "Bad.": "Zlé.",
}
NESTED = Message("Line %(number)d: %(cause)s", number=12, cause=FormatError("Bad."))


class MissingFileError(DoslovaError):
    def __init__(self, name):
        super().__init__("%(name)s is missing.", name=name)


def translate_to_czech(message_id):
    return CATALOG.get(message_id, message_id)


def test_nested_message_renders_in_english_and_through_gettext():
    assert str(NESTED) == "Line 12: Bad."
    assert NESTED.render(translate_to_czech) == "Řádek 12: Zlé."


def test_text_without_params_is_not_formatted():
    assert str(FormatError("100% of %(this)s")) == "100% of %(this)s"


def test_join_translates_messages_but_not_strings_and_drops_empty_parts():
    parts = ["Bad.", "", Message("Bad."), Message(""), "5%"]
    assert Message.join(parts, " % ").render(translate_to_czech) == "Bad. % Zlé. % 5%"
    assert not Message.join([])
    assert Message.join([]).render(translate_to_czech) == ""


def test_json_round_trip_keeps_nested_messages_and_numbers():
    message = Message(
        "%(path)s %(seconds).1f %(cause)s", path=Path("a"), seconds=np.float32(1.5), cause=NESTED
    )
    restored = Message.from_json(json.loads(json.dumps(message.to_json())))
    assert restored == message
    assert restored.render(translate_to_czech) == "a 1.5 Řádek 12: Zlé."


def test_wrapping_an_error_keeps_its_message():
    assert DoslovaError(FormatError(NESTED)).message == NESTED


def test_errors_survive_pickling():
    error = pickle.loads(pickle.dumps(FormatError(NESTED)))
    assert (type(error), error.message, str(error)) == (FormatError, NESTED, "Line 12: Bad.")
    assert str(pickle.loads(pickle.dumps(MissingFileError("a.wav")))) == "a.wav is missing."
