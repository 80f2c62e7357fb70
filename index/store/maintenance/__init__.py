"""Creating, migrating, copying and pruning a whole archive."""
