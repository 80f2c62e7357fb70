"""Opening each kind of database, and what it does in its own way."""
