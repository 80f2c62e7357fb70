"""Warp words over a lattice, and score each against its rivals."""
