"""Make the packaged networks, which work on bytes, from the trained ones."""
