"""Spell a word in another script. Its letters are read as sounds, and the sounds are written in the other script."""
