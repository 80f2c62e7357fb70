"""What an analyst sends on: counts, rising words, stories, and the report as one page."""
