"""Find keywords in on-screen text."""
