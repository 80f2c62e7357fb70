"""Put recorded media into an archive, with its channel and time, and only once."""
