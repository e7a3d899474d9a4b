"""Site operations: health checks, metrics, migrations, backups and the privacy journal."""
