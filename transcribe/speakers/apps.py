from django.apps import AppConfig


class SpeakersConfig(AppConfig):
    name = "transcribe.speakers"

    def ready(self) -> None:
        # Importing the module connects its receivers. It imports models, so it must wait until now.
        from transcribe.speakers import receivers  # noqa: F401
