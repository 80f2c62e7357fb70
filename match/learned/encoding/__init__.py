"""Turn strips and rendered glyphs into vectors that can be compared."""
