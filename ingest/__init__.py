"""Sample frames from videos, playlists and stills."""
