"""Find, follow, describe and cluster faces."""
