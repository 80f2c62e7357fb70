"""The Whoosh indexes of an embedded archive. `index.store.postings` decides what they hold, and when to believe them."""
