"""Match rendered words against pictures of text."""
