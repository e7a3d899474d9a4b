from django.apps import AppConfig
from django.conf import settings

from aligner.acoustic.block_cache import BlockCache, set_feature_cache


class ModelRegistryConfig(AppConfig):
    name = "transcribe.model_registry"
    # Table names, migration records and backups contain this label.
    label = "training"

    def ready(self) -> None:
        directory = settings.DATA_DIRECTORY / "features"
        set_feature_cache(BlockCache(directory, settings.FEATURE_CACHE_BYTES))
