"""Errors, records and text rules that every stage shares."""
