"""The stages joined into jobs, and the command line."""
