"""Fit the constants that depend on the encoder. Needs no PyTorch."""
