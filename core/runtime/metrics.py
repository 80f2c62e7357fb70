"""What Prometheus can scrape."""

from prometheus_client import Counter, Gauge, Histogram

_CHANNEL = ["channel"]
samples = Counter("newsspot_samples", "Frames that were looked at.", _CHANNEL)
skipped = Counter("newsspot_skipped_samples", "Frames that were dropped under load.", _CHANNEL)
lag = Gauge("newsspot_lag_seconds", "From a frame's arrival to the end of its processing.", _CHANNEL)
state = Gauge("newsspot_channel_state", "1 while the channel is in this state.", ["channel", "state"])
silent = Gauge("newsspot_channel_silent", "1 while no sink has heard of the channel for a minute.", _CHANNEL)
failing_parts = Gauge("newsspot_failing_parts", "How many faults /healthz reports.")
alerts = Counter("newsspot_alerts", "Alerts that were raised.", ["rule"])
deliveries = Counter("newsspot_deliveries", "Tries at delivering an alert.", ["target", "result"])
failing_deliveries = Gauge("newsspot_failing_deliveries", "Alerts that wait after a failed try.", ["target"])
alert_delay = Histogram(
    "newsspot_alert_delay_seconds",
    "From the first frame that showed the word to the alert's delivery.",
    buckets=(0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 30, 120),
)
consumer_lag = Gauge("newsspot_consumer_lag_messages", "Messages not yet read.", ["topic", "partition"])
dead_letters = Counter("newsspot_dead_letters", "Messages that could not be read.")
