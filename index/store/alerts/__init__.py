"""Rules, alerts, deliveries and what the cooldown remembers."""

from .history import Alerts

__all__ = ["Alerts"]
