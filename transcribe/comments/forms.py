import uuid

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.comments.models import MAX_TEXT_LENGTH
from transcribe.core.forms import TimestampField


class CommentTextField(forms.CharField):
    def to_python(self, value: str | None) -> str | None:
        # A browser counts a line break as one character, but submits it as two.
        return super().to_python(value and value.replace("\r\n", "\n"))


class ReplyForm(forms.Form):
    text = CommentTextField(
        label=_("Your reply"), max_length=MAX_TEXT_LENGTH, widget=forms.Textarea({"rows": 4})
    )
    key = forms.UUIDField(initial=uuid.uuid4, required=False, widget=forms.HiddenInput)


class PassageForm(forms.Form):
    """The passage that a link names in its query string."""

    start = forms.FloatField(min_value=0)
    end = forms.FloatField(min_value=0)


class CommentForm(ReplyForm):
    text = CommentTextField(
        label=_("Your comment or question"),
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 4}),
    )


class TimedCommentForm(CommentForm):
    """For a user who came without a passage."""

    time = TimestampField(_("Time in the recording, such as 12:04"))
    field_order = ["time", "text"]
