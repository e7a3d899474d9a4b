from safetensors.numpy import load_file


def test_saved_tensors_have_the_keys_of_release_0_1_0(czech_language_model, tmp_path):
    czech_language_model.save(tmp_path)
    assert set(load_file(tmp_path / "ngrams.safetensors")) == {
        f"{index}.{name}" for index in range(3) for name in ("keys", "probabilities", "backoffs")
    }
