"""The sink stage: store passages, raise alerts, deliver them, and keep the archive in order."""
