"""Aligns a passage with MFA. The passage is rejected if no path survives MFA's beam search."""

import base64
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from aligner.alignment.time_adjustment import (
    clamp_words_after,
    clamp_words_before,
    restore_original_phones,
)
from aligner.exceptions import MfaError
from aligner.mfa.client import MfaClient
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.model import MfaModel, MfaVariant
from aligner.mfa.word_segmentation import segment_into_words
from aligner.types import (
    MAX_PASSAGE_SECONDS,
    MAX_PASSAGE_TOKEN_COUNT,
    Passage,
    ProblemKind,
    Token,
    Verdict,
    VerificationResult,
)
from aligner.verification.no_path import NO_PATH_SCORE, build_no_path_result
from audio.clips import encode_wav_clip
from audio.decode import SAMPLE_RATE
from audio.source import AudioSource, InMemoryAudio
from lexicon.dictionary import Pronunciation
from timedtext.records import Check, Phone, Word

# The three 10 ms frames of one phone.
MIN_SEARCH_SECONDS = 0.03
# A neighbor within this distance is aligned too, so that the boundary can move. Otherwise the
# words may extend this far into the pause.
SEARCH_MARGIN_SECONDS = 0.25
# Cepstral mean normalization needs more audio than one or two words provide.
MIN_NORMALIZATION_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class MfaEngine:
    model: MfaModel
    client: MfaClient

    def verify_passage(self, audio: AudioSource, passage: Passage) -> VerificationResult:
        """Accept or reject `passage`. Unlike Doslova's aligner, ignore overlaps and fillers."""
        if passage.is_too_long:
            raise MfaError(
                "MFA is given at most %(seconds)s s and %(word_count)s words at once.",
                seconds=MAX_PASSAGE_SECONDS,
                word_count=MAX_PASSAGE_TOKEN_COUNT,
            )
        start, end, left_tokens, right_tokens = _get_search_span(passage)
        tokens = [*left_tokens, *passage.tokens, *right_tokens]
        variants = [self.model.get_variants(token) for token in tokens]
        phones, score = self._align_phones(audio, max(start, 0), min(end, audio.duration), variants)
        if not phones:
            # MFA does not report where the path was pruned.
            return build_no_path_result(passage, ProblemKind.MISMATCH)

        word_alignments = segment_into_words(phones, variants, self.model.silence_phone)
        timed_words = [
            _build_timed_word(token.word, variant, word_phones)
            for token, (variant, word_phones) in zip(tokens, word_alignments, strict=True)
        ]
        passage_slice = slice(len(left_tokens), len(left_tokens) + len(passage.tokens))
        words = tuple(replace(word, check=Check.ACCEPTED) for word in timed_words[passage_slice])
        before = [token.word for token in passage.before]
        after = [token.word for token in passage.after]
        before_limit, after_limit = passage.end, passage.start
        # Only the boundary that faces the passage may move.
        if left_tokens:
            before_limit = timed_words[0].end
            before[-1] = _extend_word(before[-1], before[-1].start, before_limit)
        if right_tokens:
            after_limit = timed_words[-1].start
            after[0] = _extend_word(after[0], after_limit, after[0].end)
        if words:
            before_limit, after_limit = words[0].start, words[-1].end
        return VerificationResult(
            verdict=Verdict.ACCEPTED,
            score=score,
            problem=None,
            words=words,
            pronunciations=tuple(
                variant.pronunciation for variant, _ in word_alignments[passage_slice]
            ),
            before=clamp_words_before(before, before_limit),
            after=clamp_words_after(after, after_limit),
        )

    def _align_phones(
        self,
        audio: AudioSource,
        start: float,
        end: float,
        word_variants: Sequence[Sequence[MfaVariant]],
    ) -> tuple[list[Phone], float]:
        """Return the best path's MFA phones, if any, and its negative log-likelihood per frame."""
        if end - start < MIN_SEARCH_SECONDS:
            return [], NO_PATH_SCORE
        margin = max(MIN_NORMALIZATION_SECONDS - (end - start), 0) / 2
        # On the 10 ms grid, so that the same audio gives the same frames wherever a passage starts.
        offset = round(max(start - margin, 0), 2)
        request = {
            "model": str(self.model.directory),
            "wav": base64.b64encode(encode_wav_clip(audio, offset, end + margin)).decode(),
            "start": max(start - offset, 0),
            "end": end - offset,
            "words": [
                [
                    (mfa_phones, pronunciation.cost if pronunciation else 0)
                    for pronunciation, mfa_phones in variants
                ]
                for variants in word_variants
            ],
        }
        response = self.client.send_request(request)
        if not response["phones"]:
            return [], NO_PATH_SCORE
        phones = [
            Phone(symbol, round(offset + phone_start, 3), round(offset + phone_end, 3))
            for symbol, phone_start, phone_end in response["phones"]
        ]
        return phones, -response["log_likelihood"]


def validate_mfa_model(model: MfaModel, environment: MfaEnvironment) -> None:
    """Raise MfaError unless MFA can load `model` and search with every mapped phone."""
    environment.require_installed()
    word = Word("", 0, 0)
    tokens = [Token(word, [Pronunciation((phone,))]) for phone in model.to_mfa_phone]
    passage = Passage(0, 10, [*tokens, Token(word, ())])
    noise = np.random.default_rng(0).normal(0, 0.01, 10 * SAMPLE_RATE).astype(np.float32)
    with closing(MfaClient(environment)) as client:
        try:
            MfaEngine(model, client).verify_passage(InMemoryAudio(noise), passage)
        except MfaError as error:
            raise MfaError("The model does not work. %(cause)s", cause=error) from error


def _get_search_span(passage: Passage) -> tuple[float, float, Sequence[Token], Sequence[Token]]:
    """Return the start and end of the audio to search, and the neighbor, if any, at each end."""
    min_time, max_time = passage.start - SEARCH_MARGIN_SECONDS, passage.end + SEARCH_MARGIN_SECONDS
    left_tokens = [token for token in passage.before[-1:] if token.word.end > min_time]
    right_tokens = [token for token in passage.after[:1] if token.word.start < max_time]
    start = min_time if passage.before else passage.start
    end = max_time if passage.after else passage.end
    if left_tokens:
        start = min(left_tokens[0].word.start, passage.start)
    if right_tokens:
        end = max(right_tokens[0].word.end, passage.end)
    return start, end, left_tokens, right_tokens


def _build_timed_word(word: Word, variant: MfaVariant, mfa_phones: Sequence[Phone]) -> Word:
    word = replace(word, start=mfa_phones[0].start, end=mfa_phones[-1].end, phones=(), timed=True)
    if not (pronunciation := variant.pronunciation):
        return word
    phones = tuple(
        replace(phone, symbol=symbol)
        for phone, symbol in zip(mfa_phones, pronunciation.phones, strict=True)
    )
    word = replace(word, phones=phones, spoken=pronunciation.spoken)
    return restore_original_phones(word, pronunciation)


def _extend_word(word: Word, start: float, end: float) -> Word:
    """Return `word` widened, with its outer phones, to cover `start` to `end`."""
    start, end, phones = min(start, word.start), max(end, word.end), list(word.phones)
    if phones:
        phones[0] = replace(phones[0], start=start)
        phones[-1] = replace(phones[-1], end=end)
    return replace(word, start=start, end=end, phones=tuple(phones))
