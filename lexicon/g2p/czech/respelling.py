"""Respelling: phones written in ordinary Czech letters, which volunteers read and type."""

import re

from lexicon.g2p.czech.alphabet import PHONE_TABLE
from lexicon.g2p.czech.rules import MORPHEME_BOUNDARY, convert_graphemes

CODE_TO_LETTERS = {code: letters for code, _, _, letters in PHONE_TABLE}
# The position between two phones whose letters would otherwise be read as one digraph.
FALSE_DIGRAPH = re.compile("(?<=[aeo])(?=u)|(?<=d)(?=[zž])|(?<=c)(?=h)")
MARKED_LETTER_TO_CODE = {
    letters: code for code, letters in CODE_TO_LETTERS.items() if letters.endswith("'")
}
MARKED_LETTER = re.compile("|".join(MARKED_LETTER_TO_CODE))


def render_respelling(codes: str) -> str:
    separated = FALSE_DIGRAPH.sub(MORPHEME_BOUNDARY, codes)
    # After d, t and n, the letter i would imply palatalization.
    hardened = re.sub("(?<=[dtn])[ií]", lambda match: "y" if match[0] == "i" else "ý", separated)
    return "".join(CODE_TO_LETTERS.get(code, code) for code in hardened)


def parse_respelling(respelling: str) -> str:
    """Return the literal phone codes of `respelling`, including separating apostrophes."""
    unmarked = MARKED_LETTER.sub(lambda match: MARKED_LETTER_TO_CODE[match[0]], respelling)
    return convert_graphemes(unmarked)
