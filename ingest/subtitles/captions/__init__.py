"""Closed captions, which travel within the video."""
