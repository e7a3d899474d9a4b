from django.apps.registry import Apps
from django.db import migrations


def publish_public_recordings(apps: Apps, schema_editor: object) -> None:
    """Keep the recordings of existing public collections visible."""
    recordings = apps.get_model("corpus", "Recording").objects
    recordings.exclude(collection__visibility="private").update(status="published")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_add_publishing_fields")]

    operations = [migrations.RunPython(publish_public_recordings, migrations.RunPython.noop)]
