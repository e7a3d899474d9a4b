from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save


class OperationsConfig(AppConfig):
    name = "transcribe.operations"
    # Stored in table names, migration records and backups.
    label = "operating"

    def ready(self) -> None:
        from transcribe.accounts.models import User
        from transcribe.books.models import Edition
        from transcribe.catalog.models import Field
        from transcribe.corpus.models.recording import Recording
        from transcribe.operations.privacy.concealments import record_concealment, record_saved_row
        from transcribe.operations.privacy.journal import (
            record_account_deletion,
            record_restriction,
            record_update,
            remove_restriction_record,
        )
        from transcribe.restrictions.models import Restriction

        post_save.connect(record_account_deletion, User)
        post_save.connect(record_restriction, Restriction)
        pre_save.connect(record_update, Restriction)
        pre_save.connect(record_update, Recording)
        post_delete.connect(remove_restriction_record, Restriction)
        for model in (Field, Edition):
            post_save.connect(record_saved_row, model)
            pre_delete.connect(record_concealment, model)
