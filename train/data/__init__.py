"""Generated text and scenery, and the fonts and words that they are made from."""
