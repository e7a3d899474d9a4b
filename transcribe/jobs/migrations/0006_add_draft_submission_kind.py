from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0005_add_test_set_jobs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("import", "Import"),
                    ("align", "Alignment"),
                    ("starter", "First model"),
                    ("train", "Retraining"),
                    ("selftrain", "Fitting the check to this collection"),
                    ("redraft", "New draft"),
                    ("unpack", "Imported model"),
                    ("mfa", "MFA model"),
                    ("retime", "Times from MFA"),
                    ("diarize", "Speaker detection"),
                    ("video", "Video"),
                    ("letters", "New letter table"),
                    ("realign", "Realignment"),
                    ("freeze", "Freezing a test set"),
                    ("rank", "Scoring a test set"),
                    ("submit", "Collecting Doslova's draft"),
                ],
                max_length=10,
            ),
        ),
    ]
