"""Sound, and the words that are heard in it."""
