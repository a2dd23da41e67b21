"""Many series at once: each item's forecast and files, and one overview."""
