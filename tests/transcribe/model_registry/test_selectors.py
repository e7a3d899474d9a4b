from transcribe.model_registry.services.bootstrap import get_bootstrap_storage_prefix


def test_bootstrap_storage_prefix_is_that_of_release_0_1_0(settings):
    settings.ENCODER, settings.TRAINING_EFFORT = "openai/whisper-small", 1.0
    assert get_bootstrap_storage_prefix("cs") == "aligners/starter-cs-5fc7f2cc1f6f"
