"""The archive of captions, and search over it."""
