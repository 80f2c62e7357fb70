"""What shows a hit: its quote, pictures, clip and export."""
