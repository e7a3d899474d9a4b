from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "transcribe.catalog"

    def ready(self) -> None:
        # Importing the module connects its receiver. It imports models, so it must wait until now.
        from transcribe.catalog import receivers  # noqa: F401
