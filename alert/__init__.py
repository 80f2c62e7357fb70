"""Turn answers to watched queries into alerts, and deliver them."""
