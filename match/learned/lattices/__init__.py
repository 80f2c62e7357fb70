"""From a line's vectors to the chances of its glyphs, and its likeliest text."""
