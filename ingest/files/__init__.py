"""Open recorded media, and sample it."""
