"""Training of the detector and the encoder, on generated pictures only."""
