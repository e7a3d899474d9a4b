from typing import Any

from django.db import migrations

# Each default element, and whether it holds several values.
DEFAULT_FIELDS = {
    "creator": True,
    "contributor": True,
    "description": False,
    "subject": True,
    "coverage": True,
    "identifier": False,
    "publisher": False,
    "language": True,
    "type": False,
    "format": False,
    "relation": True,
}


def add_default_fields(apps: Any, schema_editor: Any) -> None:
    field_model = apps.get_model("catalog", "Field")
    field_model.objects.bulk_create(
        field_model(
            collection_id=collection_id,
            key=element,
            element=element,
            is_list=is_list,
            is_public=True,
            position=position,
        )
        for collection_id in apps.get_model("corpus", "Collection").objects.values_list(
            "pk", flat=True
        )
        for position, (element, is_list) in enumerate(DEFAULT_FIELDS.items(), 1)
    )


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]

    operations = [migrations.RunPython(add_default_fields, migrations.RunPython.noop)]
