"""The network that spares the detector most of a frame."""
