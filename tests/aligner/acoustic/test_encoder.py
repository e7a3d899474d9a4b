import numpy as np
import pytest
import torch
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperModel

from aligner.acoustic.encoder import WhisperEncoder, compute_features
from aligner.acoustic.precision import FLOAT32_BACKEND, QUANTIZED_BACKEND, Backend, select_backend

MODEL_NAME = "openai/whisper-tiny"


@pytest.mark.parametrize("backend", [FLOAT32_BACKEND, Backend("cpu", torch.bfloat16)])
def test_layer_outputs_match_transformers(demo_audio, backend):
    samples = demo_audio.read(0, 30)
    inputs = WhisperFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        reference_encoder = WhisperModel.from_pretrained(MODEL_NAME).encoder
        outputs = reference_encoder(inputs.input_features, output_hidden_states=True)
    [actual] = WhisperEncoder(MODEL_NAME, backend).compute_layer_outputs([samples], 3)[-1]
    expected = functional.layer_norm(outputs.hidden_states[3][0], actual.shape[1:])
    assert (actual - expected).abs().mean() < 0.02


@pytest.mark.parametrize("backend", [QUANTIZED_BACKEND, select_backend()])
def test_faster_backend_is_close_to_float32(demo_audio, backend):
    actual, expected = (
        WhisperEncoder(MODEL_NAME, item).encode_windows([demo_audio.read(0, 8)])[0]["shallow"]
        for item in (backend, FLOAT32_BACKEND)
    )
    assert np.linalg.norm(actual - expected) < 0.1 * np.linalg.norm(expected)


def test_batch_equals_its_windows(demo_audio):
    encoder = WhisperEncoder(MODEL_NAME, FLOAT32_BACKEND)
    windows = [demo_audio.read(0, 2), demo_audio.read(20, 22)]
    for samples, arrays in zip(windows, encoder.encode_windows(windows), strict=True):
        [expected] = encoder.encode_windows([samples])
        np.testing.assert_allclose(arrays["deep"], expected["deep"], atol=1e-3)


def test_short_window_has_one_feature_row_per_frame(demo_audio):
    features = compute_features(MODEL_NAME, demo_audio.read(0, 2))
    assert {len(tensor) for tensor in features} == {100}
