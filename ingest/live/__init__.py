"""Stay connected to live channels."""
