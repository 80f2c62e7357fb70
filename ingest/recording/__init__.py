"""Rolling recordings, and clips cut from them."""
