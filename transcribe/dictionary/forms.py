from pathlib import Path
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from lexicon import dictionary_files
from lexicon.dictionary import Entry, Lexicon, Pronunciation
from lexicon.exceptions import LexiconError
from lexicon.g2p.table import MAX_LETTER_TABLE_LENGTH, parse_letter_table
from timedtext import tokenizer
from timedtext.tokenizer import is_wildcard, to_wordform
from transcribe.core.exceptions import translate_message
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language

MAX_LISTED_ERROR_COUNT = 10


class EntryForm(forms.Form):
    """A valid form has its result in `lexicon_entry`."""

    word = forms.CharField(label=_("Word"), max_length=200)
    respelling = forms.CharField(
        label=_("Sounds like"),
        max_length=200,
        required=False,
        help_text=_(
            "Type it as it sounds. For a number or an abbreviation, the words that are said."
        ),
    )
    phones = forms.CharField(
        label=_("Or its phones"),
        max_length=500,
        required=False,
        help_text=_("IPA with a space between phones; for Czech, PACal too."),
    )

    def __init__(self, lexicon: Lexicon, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lexicon = lexicon

    def clean_word(self) -> str:
        word: str = self.cleaned_data["word"]
        if len(tokenizer.tokenize(word)) != 1 or is_wildcard(word):
            raise forms.ValidationError(_("Type one whole word."))
        return word

    def clean(self) -> None:
        if self.errors:
            return
        word, respelling, phones = (self.cleaned_data[name] for name in self.fields)
        if bool(respelling) == bool(phones):
            raise forms.ValidationError(_("Give either how it sounds or its phones."))
        try:
            if respelling:
                pronunciation = self.lexicon.pronounce_respelling(word, respelling)[0]
            else:
                pronunciation = Pronunciation(self.lexicon.language.parse_phones(phones))
        except LexiconError as error:
            self.add_error("respelling" if respelling else "phones", translate_message(error))
            return
        if not pronunciation.phones:
            raise forms.ValidationError(_("Give either how it sounds or its phones."))
        wordform = to_wordform(word)
        self.lexicon_entry = Entry(0, wordform, pronunciation.phones, pronunciation.spoken)


class LetterTableForm(forms.Form):
    letters = forms.CharField(
        label=_("Letter table"),
        help_text=_(
            "A letter or a run of letters on each line, then its sound in IPA, such as: ch x"
        ),
        max_length=MAX_LETTER_TABLE_LENGTH,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false"}),
    )

    def clean_letters(self) -> str:
        letters: str = self.cleaned_data["letters"]
        try:
            parse_letter_table(letters)
        except LexiconError as error:
            raise forms.ValidationError(translate_message(error)) from error
        return letters


class DictionaryFileForm(forms.Form):
    """A valid form has its results in `lexicon_entries` and `invalid_line_count`."""

    file = forms.FileField(
        label=_("Dictionary file"),
        help_text=_("MFA or CMUdict style: a word and its phones on each line."),
    )
    skip_bad = forms.BooleanField(label=_("Leave out lines that cannot be read"), required=False)

    def __init__(self, collection: Collection, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.collection = collection

    def clean(self) -> None:
        if self.errors:
            return
        path = Path(self.cleaned_data["file"].temporary_file_path())
        try:
            result = dictionary_files.read(path, load_collection_language(self.collection))
        except LexiconError as error:
            self.add_error("file", translate_message(error))
            return
        self.lexicon_entries, self.invalid_line_count = result.entries, len(result.errors)
        if result.errors and not self.cleaned_data["skip_bad"]:
            message = ngettext(
                "Nothing was imported, because %(bad)d line cannot be read.",
                "Nothing was imported, because %(bad)d lines cannot be read.",
                self.invalid_line_count,
            )
            self.add_error("file", message % {"bad": self.invalid_line_count})
            for line_error in result.errors[:MAX_LISTED_ERROR_COUNT]:
                self.add_error("file", translate_message(line_error.message))
