from django.apps import AppConfig


class DictionaryConfig(AppConfig):
    name = "transcribe.dictionary"

    def ready(self) -> None:
        # Importing the module connects its receivers. It imports models, so it must wait until now.
        from transcribe.dictionary import receivers  # noqa: F401
