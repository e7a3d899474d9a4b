from django import forms
from django.utils.translation import gettext_lazy as _

from recognizer.diarization.limits import MAX_SPEAKER_COUNT
from transcribe.corpus.services.speakers import MAX_SPEAKER_NAME_LENGTH


class SpeakerNameForm(forms.Form):
    name = forms.CharField(max_length=MAX_SPEAKER_NAME_LENGTH)


class DetectionForm(forms.Form):
    speaker_count = forms.IntegerField(
        label=_("Number of speakers"),
        help_text=_("Leave it empty if you do not know."),
        min_value=1,
        max_value=MAX_SPEAKER_COUNT,
        required=False,
    )


class RttmForm(forms.Form):
    file = forms.FileField(
        label=_("RTTM file"),
        help_text=_("Who speaks when, as pyannote, NeMo or Kaldi write it."),
    )
