"""Follow lines from sample to sample, and gather them into passages."""
