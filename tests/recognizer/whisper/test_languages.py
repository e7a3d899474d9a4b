import subprocess
import sys

import pytest

from recognizer.pretrained import supports_language
from recognizer.whisper.languages import WHISPER_CODES, get_whisper_code


@pytest.mark.parametrize(
    ("language", "expected_code"),
    [
        ("cs", "cs"),
        ("en-us", "en"),
        ("en-gb-scotland", "en"),
        ("pt_BR", "pt"),
        ("es-419", "es"),
        ("cmn", "zh"),
        ("zh-Hant", "zh"),
        ("fil", "tl"),
        ("nb", "no"),
        ("hi-Latn", None),
        ("cmn-latn-pinyin", None),
        ("wo", None),
        ("", None),
    ],
)
def test_language_code_maps_to_whisper_code(language, expected_code):
    assert get_whisper_code(language) == expected_code
    assert supports_language("openai/whisper-tiny", language) == (expected_code is not None)


def test_supported_codes_match_faster_whisper():
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    assert set(_LANGUAGE_CODES) == WHISPER_CODES


def test_language_check_and_inference_module_load_no_model_library():
    script = (
        "import sys, recognizer.whisper.conversion, recognizer.whisper.inference;"
        "from recognizer.whisper.languages import get_whisper_code;"
        "get_whisper_code('cs'); print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "recognizer.whisper.inference" in modules
    assert not modules & {"torch", "faster_whisper", "ctranslate2", "transformers"}
