"""Carry samples to passages, and passages to the archive and to alerts."""
