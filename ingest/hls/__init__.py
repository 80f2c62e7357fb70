"""Follow HLS playlists (RFC 8216), and fetch their segments."""
