from typing import Any

from django.db import migrations

# An original with any other suffix is opened by a job, to see whether it has a video track.
AUDIO_SUFFIXES = (".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".opus", ".wav", ".wma")


def register_existing_recordings(apps: Any, schema_editor: Any) -> None:
    video_copy_model = apps.get_model("video", "VideoCopy")
    originals = apps.get_model("corpus", "Recording").objects.values_list("pk", "original")
    video_copy_model.objects.bulk_create(
        video_copy_model(recording_id=pk, state="unknown")
        for pk, original in originals
        if original and not original.lower().endswith(AUDIO_SUFFIXES)
    )


class Migration(migrations.Migration):
    dependencies = [("video", "0001_initial")]

    operations = [migrations.RunPython(register_existing_recordings, migrations.RunPython.noop)]
