"""Match rendered words against lines by learned features."""
