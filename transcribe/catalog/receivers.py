from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from transcribe.catalog.services.fields import create_default_fields
from transcribe.corpus.models.collection import Collection


@receiver(post_save, sender=Collection)
def add_default_fields(instance: Collection, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        create_default_fields(instance)
