import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recognizer.chunking import MAX_CHUNK_SECONDS, Chunk, pack_chunks
from recognizer.vad import MAX_SEGMENT_SECONDS, SpeechRegion


@given(st.lists(st.tuples(st.floats(0, 60), st.floats(0.1, MAX_SEGMENT_SECONDS))))
def test_chunks_contain_every_region_once_and_fit_whisper(pauses_and_durations):
    regions = [SpeechRegion(*times) for times in np.cumsum(pauses_and_durations).reshape(-1, 2)]
    chunks = list(pack_chunks(regions))
    assert [region for chunk in chunks for region in chunk.regions] == regions
    assert all(chunk.seconds <= MAX_CHUNK_SECONDS for chunk in chunks)


def test_mapped_word_never_spans_omitted_silence():
    chunk = Chunk((SpeechRegion(10, 12), SpeechRegion(100, 103)))
    assert chunk.map_to_recording(0.5, 1) == (10.5, 11)
    assert chunk.map_to_recording(1.9, 2.5) == (100, 100.5)
