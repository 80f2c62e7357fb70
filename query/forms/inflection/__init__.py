"""A word's other endings: by affixes learned from a lexicon, and by tables of case endings."""
