"""Shape text with fonts, and draw its glyphs."""
