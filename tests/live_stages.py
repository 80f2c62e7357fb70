"""The work and sink stages in the test's own thread, so that nothing waits for real time."""

import time

from newsspot.alert import rules as rule_store
from newsspot.alert.addresses import set_addresses
from newsspot.alert.watcher import Watcher
from newsspot.core.records.live import Frame
from newsspot.core.records.passages import Passage
from newsspot.index.batch import Batch
from newsspot.match.readings import text_reading
from newsspot.pipeline.live.settings import ChannelSettings
from newsspot.pipeline.live.sink.writer import Writer
from newsspot.pipeline.live.tasks import Tasks
from newsspot.pipeline.live.updates import Update
from newsspot.pipeline.live.work.channel import ChannelWorker
from newsspot.query.mutes import Mutes

ENGLISH = ChannelSettings(("en",))
ZERO = float(round(time.time()) - 3600)


def updates_from(samples, zero=ZERO, channel="one", settings=ENGLISH, is_busy=False, lag=0):
    """What a worker makes of the samples, with a checkpoint every five."""
    worker, updates = ChannelWorker(channel), []
    for number, sample in enumerate(samples):
        updates += worker.take(Frame(channel, zero, number, time.time() - lag, sample), settings, is_busy)
        if number % 5 == 4:
            updates += worker.checkpoint()
    return updates + worker.close()


def said(text, start, end=None, channel="one", zero=ZERO, key=None, **others):
    """An update with one sentence of subtitles. Its revision is its length, so a longer text replaces it."""
    origin = ENGLISH.origin(channel, zero)
    reading = text_reading(text, ("en",)).stored()
    end = start + 4 if end is None else end
    return Update(
        Batch(origin, [Passage(origin, key or str(start), len(text), "subtitle", start, end, reading, **others)])
    )


class SinkStage:
    """A new one on the same store is as after a restart, or as a second sink."""

    def __init__(self, store, *rules, mutes=None, addresses=None):
        self.store, self.tasks, self.alerts, self.set_aside = store, Tasks(), [], []
        store.live.set_channels({"one": mutes or Mutes(), "two": Mutes()})
        if addresses is not None:
            set_addresses(store, addresses)
        if rules:
            rule_store.set_config_rules(store, rules)
        self.writer = Writer(
            self.tasks, store, Watcher(store), self.alerts.extend, lambda update, error: self.set_aside.append(update)
        )

    def take(self, *updates):
        """Each in a transaction of its own. Returns the new alerts, as their rules and seconds."""
        before = len(self.alerts)
        for update in updates:
            self.writer.take([update])
            self.writer.flush()
        return [(alert.rule, round(alert.span.start - alert.zero)) for alert in self.alerts[before:]]

    def stored(self):
        return self.store.alerts.newest(1000)[::-1]
