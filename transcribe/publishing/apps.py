from corsheaders.signals import check_request_enabled
from django.apps import AppConfig


class PublishingConfig(AppConfig):
    name = "transcribe.publishing"

    def ready(self) -> None:
        from transcribe.publishing.cors import is_origin_allowed

        check_request_enabled.connect(is_origin_allowed)
