"""Find text lines in frames and follow them through time."""
