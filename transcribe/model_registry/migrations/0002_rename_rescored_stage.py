from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0001_initial"),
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
                ],
                max_length=10,
            ),
        ),
    ]
