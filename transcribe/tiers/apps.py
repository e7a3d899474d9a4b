from django.apps import AppConfig


class TiersConfig(AppConfig):
    name = "transcribe.tiers"

    def ready(self) -> None:
        # Importing the module connects its receivers. It imports models, so it must wait until now.
        from transcribe.tiers import receivers  # noqa: F401
