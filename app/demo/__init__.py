"""A tour of the product on channels that it makes itself."""
