"""Writing, finding and reading passages."""
