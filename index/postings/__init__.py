"""The Whoosh indexes of an embedded archive. The store decides what they hold, and when to believe them."""
