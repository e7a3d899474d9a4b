from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0002_rename_rescored_stage"),
    ]

    operations = [
        migrations.AlterField(
            model_name="recognizerversion",
            name="kind",
            field=models.CharField(
                choices=[
                    ("aligner", "Aligner"),
                    ("dictionary", "Dictionary recogniser"),
                    ("rescored", "Stock model, rescored"),
                    ("whisper", "Tuned Whisper"),
                    ("parakeet", "Tuned Parakeet"),
                    ("vote", "Vote of Whisper and Parakeet"),
                ],
                max_length=10,
            ),
        ),
    ]
