"""Editing rules, and the rules that no single hit fires."""

import time
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from live_stages import ZERO, SinkStage, said
from newsspot.alert import rules
from newsspot.alert.addresses import default_name, set_addresses
from newsspot.alert.events import report_alert, story_alerts, trouble_alerts
from newsspot.alert.history import described
from newsspot.alert.schedules import next_time
from newsspot.core.errors import NewsspotError, NotFoundError
from newsspot.core.records.alerts import Rule
from newsspot.core.records.samples import Span

HOOK = {"hook": "json://127.0.0.1:1/"}
FLOOD = Rule("flood", "flood", targets=("hook",))


def deliveries(sink):
    return [one["status"] for alert in described(sink.store, sink.stored()) for one in alert["deliveries"]]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule("a", "flood channel:typo"), "no channel 'typo'"),
        (Rule("a", "person:Modi channel:typo"), "no channel 'typo'"),
        (Rule("a", "flood", channels=("typo",)), "no channel 'typo'"),
        (Rule("a", "(flood"), "never closed"),
        (Rule("a"), "give one of"),
        (Rule("a", on=("sad",)), "not 'sad'"),
        (Rule("a", "flood", schedule="at seven"), "not a schedule"),
        (Rule("a", "flood", schedule="02-30 07:00"), "never comes"),
        (Rule("a", "flood", schedule="07:00", zone="Mars/Base"), "zone"),
        (Rule("a", "flood", schedule="07:00", digest=60), "takes no"),
    ],
)
def test_a_rule_that_could_never_work_is_refused(rule, message):
    with pytest.raises(NewsspotError, match=message):
        rules.check(rule, ["one"])


def test_a_multiplex_stands_for_its_programmes():
    rule = Rule("a", "flood channel:mux", channels=("MUX",))
    rules.check(rule, ["mux#1"])
    assert rules.covers(rule, "mux#1")


def test_an_old_tab_cannot_undo_an_edit(store):
    SinkStage(store, addresses=HOOK)
    rules.save(store, FLOOD)
    (opened,) = rules.listed(store)
    rules.save(store, replace(FLOOD, query="flood OR storm"), "flood", opened["version"])
    with pytest.raises(rules.EditConflictError):
        rules.save(store, replace(FLOOD, cooldown=5), "flood", opened["version"])
    with pytest.raises(NewsspotError, match="already"):
        rules.save(store, FLOOD)
    with pytest.raises(NewsspotError, match="no address called 'desk'"):
        rules.save(store, Rule("other", "storm", targets=("desk",)))
    assert [one["query"] for one in rules.listed(store)] == ["flood OR storm"]


@pytest.mark.parametrize("is_from_config", [False, True])
def test_renaming_a_rule_keeps_its_snooze_and_its_cooldown(store, is_from_config):
    SinkStage(store, addresses=HOOK)
    rules.set_config_rules(store, [FLOOD]) if is_from_config else rules.save(store, FLOOD)
    SinkStage(store).take(said("A flood in the north", 0))
    rules.snooze(store, "flood", 600)
    renamed = replace(FLOOD, name="water")
    rules.set_config_rules(store, [renamed]) if is_from_config else rules.save(store, renamed, "flood")
    sink = SinkStage(store)
    assert sink.take(said("A flood in the north", 60), said("The south fears a flood", 90)) == [("water", 90)]
    assert deliveries(sink) == ["waiting", "snoozed"]


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda store: rules.snooze(store, "flood", 60), "snoozed"),
        (lambda store: rules.delete(store, "flood"), "dropped"),
    ],
)
def test_a_snoozed_or_deleted_rule_does_not_send_its_waiting_digest(store, end, status):
    SinkStage(store, addresses=HOOK)
    rules.save(store, replace(FLOOD, digest=3600))
    sink = SinkStage(store)
    sink.take(said("A flood in the north", 0))
    end(store)
    sink.take(said("The south fears a flood", 90))  # by a sink that has not yet heard of the edit
    assert set(deliveries(sink)) == {status}


def test_the_config_s_rules_are_edited_only_there(store):
    SinkStage(store, FLOOD, addresses=HOOK)
    with pytest.raises(NotFoundError, match="edited there"):
        rules.delete(store, "flood")


def test_an_address_keeps_its_rules_when_it_is_named_or_moved_and_is_missed_when_it_goes(store):
    url = "json://127.0.0.1:1/old"
    SinkStage(store, addresses={default_name(url): url})
    rules.save(store, replace(FLOOD, targets=(default_name(url),)))
    sink = SinkStage(store)
    sink.take(said("A flood in the north", 0))
    set_addresses(store, {"desk": url})
    set_addresses(store, {"desk": "json://127.0.0.1:1/new"})
    assert [(one["targets"], one["missing_targets"]) for one in rules.listed(store)] == [(("desk",), [])]
    assert deliveries(sink) == ["waiting"]
    set_addresses(store, {})
    assert rules.listed(store)[0]["missing_targets"] == ["desk"]
    assert deliveries(sink) == ["unaddressed"]


def test_a_trouble_alerts_once_after_it_has_lasted_and_its_return_is_held(store):
    sink = SinkStage(store, Rule("out", on=("down",), after=30))
    spans = [(0, 10), (0, 31), (0, 50), (100, 140), (100, 150), (900, 940)]
    in_force = rules.in_force(store)
    raised = [trouble_alerts(store, in_force, "one", "down", Span(ZERO + a, ZERO + b), "cut") for a, b in spans]
    assert list(map(len, raised)) == [0, 1, 0, 0, 0, 1]
    assert [(one.caption, one.span.end - ZERO, one.held) for one in sink.stored()] == [
        ("one is down: cut", 150, 1),
        ("one is down: cut", 940, 0),
    ]


def test_a_schedule_follows_its_zone_s_clock():
    zone = ZoneInfo("Europe/London")
    friday = datetime(2027, 3, 26, 7, tzinfo=zone).timestamp()
    monday = next_time("Mon..Fri 07:00", "Europe/London", friday)
    assert datetime.fromtimestamp(monday, zone) == datetime(2027, 3, 29, 7, tzinfo=zone)
    assert monday - friday == 71 * 3600


def test_a_scheduled_report_is_raised_once_for_all_missed_times_and_hits_are_not_sent_singly(store):
    sink = SinkStage(store, replace(FLOOD, schedule="07:00"), addresses=HOOK)
    sink.take(said("A flood in the north", 0))
    (stored,) = rules.in_force(store)
    later = time.time() + 3 * 86_400
    assert report_alert(store, stored, stored.reported_until) is None
    report = report_alert(store, stored, later)
    assert report.span.start == stored.reported_until
    assert (report.span.end % 86_400, later - report.span.end < 86_400) == (7 * 3600, True)
    assert report_alert(store, stored, later + 86_400) is None  # by a sink that read the rule before
    assert report_alert(store, rules.in_force(store)[0], later) is None
    assert deliveries(sink) == ["waiting"]


def test_a_new_story_alerts_once_when_it_spreads(store):
    sink = SinkStage(store, Rule("new", on=("story",)))
    (stored,) = rules.in_force(store)

    def show(text, start, channel):
        (passage,) = said(text, start, start + 40, channel, time.time() // 60 * 60 - 900).batch.passages
        store.write(replace(said("", 0).batch, origin=passage.origin, passages=[replace(passage, kind="caption")]))

    show("Volcano erupts near Zorblatt City overnight", 10, "one")
    assert story_alerts(store, stored) == []
    show("Zorblatt City evacuated as volcano erupts", 200, "two")
    (alert,) = story_alerts(store, stored)
    assert (alert.cause, alert.channel, "olcano" in alert.caption) == ("story", "one", True)
    show("Volcano erupts: Zorblatt City airport shut", 400, "two")
    assert story_alerts(store, stored) == []
    assert len(sink.stored()) == 1
