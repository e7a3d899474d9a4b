from django.apps import AppConfig


class CorrectionsConfig(AppConfig):
    name = "transcribe.corrections"

    def ready(self) -> None:
        # Importing the module connects its receivers. It imports models, so it must wait until now.
        from transcribe.corrections import receivers  # noqa: F401
