from django.db import migrations


class Migration(migrations.Migration):
    # Separate from the data migration: PostgreSQL cannot alter a table with pending triggers.
    dependencies = [("exchange", "0002_move_tiers")]

    operations = [migrations.DeleteModel(name="KeptTier")]
