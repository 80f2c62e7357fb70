"""The paper's matcher, kept as a baseline."""
