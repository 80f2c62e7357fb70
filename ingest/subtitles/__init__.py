"""Subtitle tracks of every format become cues."""
