"""Lines that scroll sideways, and the items that they hold."""
