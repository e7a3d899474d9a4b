import subprocess
import sys

import pytest

from transcribe.cli import COMMANDS


@pytest.mark.parametrize(
    ("options", "expected_line"),
    [([], "nic\tnj i c"), (["--ipa"], "nic\tɲ ɪ t͡s"), (["--respell"], "nic\tňic")],
)
def test_pronounce_prints_the_best_variant_first(doslova_cli, options, expected_line):
    result = doslova_cli("pronounce", "--language", "cs", *options, "nic")
    assert result.stdout.splitlines()[0] == expected_line


def test_pronounce_reads_standard_input(doslova_cli):
    result = doslova_cli(
        "pronounce", "--language", "cs", input="\ufeffkdo\r\n\r\nauto\r\n".encode()
    )
    assert {"kdo\tg d o", "auto\taw t o"} <= set(result.stdout.splitlines())


def test_pronounce_accepts_a_letter_table(doslova_cli, tmp_path):
    (tmp_path / "letters.txt").write_text("sh\tʃ\na\ta\n")
    options = ["--language", "poma", "--letters", tmp_path / "letters.txt", "--like", "bg"]
    assert doslova_cli("pronounce", *options, "sha").stdout.splitlines()[0] == "sha\tʃ a"


def test_help_and_pronounce_do_not_import_heavy_modules():
    code = (
        "import sys; from transcribe.cli import main\n"
        "for args in (['--help'], ['pronounce', '--language', 'cs', 'kdo']):\n"
        "    main(args, standalone_mode=False)\n"
        "print('loaded:', *{'django', 'torch', 'numba', 'av'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert all(name in output for name in COMMANDS)
    assert output.splitlines()[-1] == "loaded:"
