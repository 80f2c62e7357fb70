"""Train the line encoder and the glyph encoder together."""
