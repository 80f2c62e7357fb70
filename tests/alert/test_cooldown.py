"""Which hits become alerts."""

import random
import threading
from dataclasses import replace

import pytest
from conftest import CRAWL, SMALL
from frames import samples_of
from live_stages import ZERO, SinkStage, said, updates_from
from newsspot.alert.trial import try_rule
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.records.alerts import Rule
from newsspot.index.store import Store
from newsspot.query.mutes import Mutes

HEADLINES = [
    Shown("Zorblatt wins the election", 1, 4),
    Shown("Zorblatt visits the flooded north", 4, 8),
    Shown("Zorblatt wins the election", 14, 18),
]
LOGO = Mutes(regions=((0, 0, 1, 0.3),))


@pytest.fixture
def embedded(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        yield store


@pytest.fixture(scope="module")
def samples():
    return samples_of(Footage(HEADLINES, logo="ZORBLATT", format=SMALL), 20)


@pytest.fixture(scope="module")
def headlines(samples):
    return updates_from(samples)


def test_a_repeat_is_held_but_a_new_headline_alerts_and_a_replay_changes_nothing(store, headlines):
    sink = SinkStage(store, Rule("z", "zorblatt"), mutes=LOGO)
    assert sink.take(*headlines) == [("z", 1), ("z", 4)]
    before = sink.stored()
    assert [(alert.caption.lower(), alert.held) for alert in before] == [
        ("zorblatt wins the election", 1),
        ("zorblatt visits the flooded north", 0),
    ]
    assert before[0].picture.startswith(b"\x89PNG")
    assert before[0].snapshot[8:12] == b"WEBP"
    assert SinkStage(store, mutes=LOGO).take(*headlines) == []
    assert sink.stored() == before


def test_the_cooldown_outlasts_a_restart_and_then_ends(embedded, samples, headlines):
    SinkStage(embedded, Rule("z", "election")).take(*headlines)
    assert SinkStage(embedded).take(*updates_from(samples[:5], ZERO + 300)) == []
    assert SinkStage(embedded).take(*updates_from(samples[:5], ZERO + 700)) == [("z", 1)]
    assert [alert.held for alert in SinkStage(embedded).stored()] == [2, 0]


def test_without_a_cooldown_each_showing_alerts_once(embedded, headlines):
    assert SinkStage(embedded, Rule("z", "election", cooldown=0)).take(*headlines) == [("z", 1), ("z", 14)]


def test_a_showing_that_a_restart_cuts_in_two_is_one_alert(embedded):
    sink = SinkStage(embedded, Rule("z", "election", cooldown=0))
    assert len(sink.take(said("An election is called", 0), said("An election is called", 0, zero=ZERO + 5))) == 1
    assert [(alert.span, alert.held) for alert in sink.stored()] == [((ZERO, ZERO + 9), 0)]


@pytest.mark.parametrize("motion", [{"slide_seconds": 2.5}, {"type_seconds": 2.5}])
def test_a_caption_that_slides_or_types_in_alerts_once(embedded, motion):
    shown = [Shown("Zorblatt wins the general election", 1, 7), Shown("Zorblatt wins the general election", 12, 18)]
    sink = SinkStage(embedded, Rule("first", "zorblatt"), Rule("last", "election"))
    sink.take(*updates_from(samples_of(Footage(shown, format=SMALL, **motion), 19)))
    assert sorted((alert.rule, alert.caption.lower(), alert.held) for alert in sink.stored()) == [
        (rule, "zorblatt wins the general election", 1) for rule in ("first", "last")
    ]


def test_a_looping_ticker_alerts_once_and_its_items_stay_apart(embedded):
    rules = Rule("airport", "airport"), Rule("across", "budget storm"), Rule("not", "storm NOT airport")
    sink = SinkStage(embedded, *rules)
    sink.take(*updates_from(samples_of(Footage([], CRAWL, format=SMALL), 45)))
    assert [(alert.rule, alert.caption.lower(), alert.held) for alert in sink.stored()] == [
        ("airport", "storm closes northern airport", 2)
    ]


def test_a_beginning_that_repeats_waits_until_it_differs(embedded):
    sink = SinkStage(embedded, Rule("z", "zorblatt"))
    assert sink.take(said("Zorblatt wins the election", 0)) == [("z", 0)]
    assert sink.take(said("Zorblatt wins", 60, is_whole=False)) == []
    assert sink.take(said("Zorblatt wins a seat on the council", 60, is_whole=False)) == [("z", 60)]
    assert [alert.held for alert in sink.stored()] == [0, 0]


def test_an_alert_on_a_name_alone_holds_back_no_later_headline(embedded):
    sink = SinkStage(embedded, Rule("z", "zorblatt"))
    assert len(sink.take(said("Zorblatt", 0, is_cut=True), said("Zorblatt resigns after the vote", 60))) == 2


def test_an_alert_on_a_piece_passes_to_the_caption_that_the_piece_belongs_to(store):
    sink, text = SinkStage(store, Rule("z", "zorblatt")), "Zorblatt resigns after the vote"
    piece, whole = said("Zorblatt", 0, 1, key="piece", is_whole=False), said(text, 1, key="whole")
    piece.batch.passages[0] = replace(
        piece.batch.passages[0], kind="caption", reading=said("Zorblatt re", 0).batch.passages[0].reading
    )
    whole.batch.withdrawn.append("piece")
    assert sink.take(piece, whole, said(text, 60)) == [("z", 0)]
    assert [(alert.caption, alert.held) for alert in sink.stored()] == [(text, 1)]


def test_a_line_that_is_found_with_and_without_a_label_alerts_once_but_a_longer_headline_is_news(embedded):
    sink, strap = SinkStage(embedded, Rule("z", "zorblatt")), "Ada Zorblatt, party leader"
    assert len(sink.take(said(f"Live now {strap}", 0, 3), said(strap, 4, 6), said(f"Coming up {strap}", 10, 11))) == 1
    assert sink.take(said(f"Coming up {strap}", 60), said(strap, 100, 104)) == []
    assert sink.take(said(f"{strap}, resigns", 105)) == [("z", 105)]


def test_channels_cool_down_apart_and_a_changed_number_is_news(embedded):
    sink = SinkStage(embedded, Rule("z", "flood"))
    text = "Flood death toll rises to 12"
    assert len(sink.take(said(text, 0), said(text, 1, channel="two"), said(text.replace("12", "13"), 4))) == 3


def test_rules_are_exact_unless_they_ask(embedded, headlines):
    rules = Rule("exact", "flood"), Rule("stems", "flood", stems=True), Rule("not", "zorblatt NOT wins")
    sink = SinkStage(embedded, *rules, mutes=LOGO)
    assert sorted(sink.take(*headlines)) == [("not", 4), ("stems", 4)]
    (stemmed,) = (alert for alert in sink.alerts if alert.rule == "stems")
    assert (stemmed.terms, stemmed.matched) == (("flood",), "flooded")


def test_one_alert_names_every_keyword_in_its_passage(embedded):
    sink = SinkStage(embedded, Rule("clients", keywords=("Acme", "Globex", "Initech")))
    sink.take(said("Globex buys Acme", 0))
    assert [set(alert.to_json()["terms"]) for alert in sink.alerts] == [{"Acme", "Globex"}]


@pytest.mark.parametrize("query", ["zorblatt", "zorblatt NEAR/60s north"])
def test_mutes_apply_to_every_kind_of_rule_and_to_its_test(embedded, headlines, query):
    sink = SinkStage(embedded, Rule("z", query), mutes=replace(LOGO, phrases=("zorblatt wins",)))
    assert sink.take(*headlines) == [("z", 4)]
    assert [round(found.hit.start) for found in try_rule(embedded, Rule("z", query)).found] == [4]


def test_nearness_is_answered_from_the_archive(store, headlines):
    sink = SinkStage(store, Rule("near", "flooded NEAR/5s election"), Rule("far", "flooded NEAR/5s nobody"))
    assert sink.take(*headlines) == [("near", 4)]
    assert sink.alerts[0].matched == "flooded"
    assert sink.alerts[0].picture.startswith(b"\x89PNG")
    assert SinkStage(store).take(*headlines) == []


def test_one_bad_rule_stops_no_other(embedded):
    rules = [
        Rule("typo", "person:Modi channel:typo"),
        Rule("malformed", "(flood"),
        Rule("undrawable", "flood\U0010fffd\U00016a40\U0001e4d0 OR \U00011f04"),
        Rule("near", "flood NEAR north"),
        Rule("plain", "flood"),
    ]
    sink = SinkStage(embedded, *rules)
    assert {"near", "plain"} <= {rule for rule, _ in sink.take(said("A flood in the north", 0))}
    assert {"rule: typo", "rule: malformed"} <= sink.tasks.faults.keys()
    assert {"near", "plain"} <= {rule for rule, _ in sink.take(said("The north fears another flood", 20))}


def test_two_sinks_that_are_given_the_same_updates_raise_each_alert_once(store):
    chance = random.Random(1)
    texts = [f"Flood number {chance.randrange(8)} hits the north" for _ in range(30)]
    updates = [said(text, 10 * place) for place, text in enumerate(texts)]
    sinks = [SinkStage(store, Rule("z", "flood")) for _ in range(2)]
    threads = [threading.Thread(target=sink.take, args=updates) for sink in sinks]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(sinks[0].alerts + sinks[1].alerts) == len(set(texts))
    assert {alert.caption: alert.held for alert in sinks[0].stored()} == {text: texts.count(text) - 1 for text in texts}
