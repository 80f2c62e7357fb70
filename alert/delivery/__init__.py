"""Word alerts as messages, and send them."""
