"""Template filters that format scoring results."""

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.analysis.breakdowns import NAMES, NUMBERS, OTHER, OUT_OF_VOCABULARY, WORD_TYPE
from scoring.counts import Counts

register = template.Library()

# Labels for the scoring library's identifiers. Any other name comes from the user's data.
TERM_LABELS = {
    "strict": _("Strict"),
    "language-aware": _("Language-aware"),
    "speaker": _("speaker"),
    "recording": _("recording"),
    "utterance": _("clip"),
    "tag": _("condition tag"),
    WORD_TYPE: _("word type"),
    NUMBERS: _("numbers"),
    NAMES: _("names"),
    OUT_OF_VOCABULARY: _("out of dictionary"),
    OTHER: _("other"),
    "": _("none"),
}


@register.filter
def format_rate(rate: float | None) -> str:
    if not isinstance(rate, float):
        return "–"
    percentage = number_format(f"{rate * 100:.1f}", 1)
    return f"{percentage}%"


@register.filter
def format_counts(counts: Counts | None) -> str:
    """Format the error rate and the reference length, as in "12.5% of 80"."""
    if not counts:
        return "–"
    values = {"wer": format_rate(counts.rate), "words": counts.length}
    return gettext("%(wer)s of %(words)s") % values


@register.filter
def translate_term(name: str) -> str:
    return str(TERM_LABELS.get(name, name))
