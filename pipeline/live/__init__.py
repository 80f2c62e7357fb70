"""The three stages of a live channel: ingest, work and sink. They know nothing of what carries their messages."""
