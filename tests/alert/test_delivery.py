"""Alerts on their way to real servers on loopback."""

import email
import email.policy
import json
import re
import ssl
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from conftest import SMALL
from frames import samples_of
from live import eventually, free_port, http_server, webhook
from live_stages import ZERO, SinkStage, said, updates_from
from newsspot.alert import rules
from newsspot.alert.delivery import sender as sending
from newsspot.alert.delivery.notices import Notice, notice_of
from newsspot.alert.delivery.outcomes import SENT
from newsspot.alert.delivery.sender import Sender
from newsspot.alert.delivery.services import send, service_at
from newsspot.alert.events import report_alert
from newsspot.alert.history import described
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.records.alerts import Rule
from newsspot.index.store import Store

FLOOD = Rule("water", "flood", targets=("hook",))
NOTICE = Notice("1", "title", "text", "<p>text</p>", [])


@pytest.fixture
def embedded(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        yield store


def sender_to(store, url):
    return Sender(store, "hook", lambda batch, alerts: send(url, notice_of(store, batch, alerts, "http://console")))


def one_alert(store, url):
    sink = SinkStage(store, FLOOD, addresses={"hook": url})
    sink.take(said("A flood in the north", 0))
    return sender_to(store, url), lambda: described(store, sink.stored())[0]["deliveries"][0]


def test_a_webhook_gets_the_fields_and_the_term_that_fired(store):
    with webhook() as (url, received):
        sender, delivery = one_alert(store, url + "?:type=&:desk=night")
        assert [sender.send_next(), sender.send_next()] == [True, False]
    (message,) = received
    assert (message["title"], message["desk"], "type" in message) == ("water: flood on one", "night", False)
    assert "“flood” said" in message["message"]
    assert message["alerts"][0]["link"] == f"http://console/alerts/{message['id']}"
    assert (delivery()["status"], delivery()["tries"]) == ("sent", 1)


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_keeps_the_message_but_leads_to_no_other_server(status):
    received = []

    def answer(request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        if request.path == "/new":
            received.append((request.command, json.loads(body)["title"]))
            request.reply(200)
        else:
            request.reply(status, Location="/new" if request.path == "/old" else f"http://127.0.0.1:{other}/new")

    with http_server(answer) as port, http_server(answer) as other:
        assert send(f"json://127.0.0.1:{port}/old", NOTICE).is_sent
        assert "has moved" in send(f"json://127.0.0.1:{port}/away", NOTICE).reason
        assert not send(f"form://127.0.0.1:{port}/old", NOTICE).is_sent
    assert received == [("POST", "title")]


def test_a_slow_server_is_given_time_and_a_mute_one_is_not_flooded(embedded, monkeypatch):
    assert service_at("json://127.0.0.1/").socket_read_timeout >= 30
    monkeypatch.setattr(sending, "_LONGEST_PAUSE", 0)
    done = threading.Event()
    with http_server(lambda request: done.wait(30)) as port:
        sender, delivery = one_alert(embedded, f"json://127.0.0.1:{port}/?rto=0.1")
        for _ in range(5):
            sender.send_next()
        done.set()
    assert (delivery()["status"], delivery()["tries"], delivery()["reason"]) == ("failed", 3, "no answer within 0.1 s")


@pytest.mark.parametrize("asked", ["600", email.utils.formatdate(time.time() + 3600, usegmt=True)], ids=["s", "date"])
def test_retry_after_pauses_the_whole_address(embedded, asked):
    requests = []
    with http_server(lambda request: (requests.append(1), request.reply(429, **{"Retry-After": asked}))) as port:
        sender, delivery = one_alert(embedded, f"json://127.0.0.1:{port}/")
        SinkStage(embedded).take(said("The south fears a flood", 60))
        assert [sender.send_next(), sender.send_next()] == [False, False]
    assert len(requests) == 1
    assert (delivery()["status"], delivery()["reason"]) == ("failing", "HTTP 429 Too Many Requests")
    assert delivery()["next_try"] > time.time() + 300


@pytest.mark.parametrize("scheme", ["json", "form", "mailto"])
def test_a_dead_address_has_a_reason_without_its_secrets(embedded, scheme):
    sender, delivery = one_alert(
        embedded, f"{scheme}://news:SECRET@127.0.0.1:{free_port()}/?from=a@example.org&to=b@example.org"
    )
    assert not sender.send_next()
    assert (delivery()["status"], delivery()["tries"]) == ("failing", 1)
    assert "onnect" in delivery()["reason"]
    assert "SECRET" not in delivery()["reason"]


def test_a_long_digest_is_split_to_fit_a_service(embedded):
    sink = SinkStage(embedded, FLOOD)
    sink.writer.take([said(f"Flood number {number} hits the north", 10 * number) for number in range(120)])
    notice, parts = notice_of(embedded, "1", sink.stored(), None), []

    def answer(request):
        parts.append(json.loads(request.rfile.read(int(request.headers["Content-Length"])))["message"])
        request.reply(200, b"{}")

    with http_server(answer) as port:
        url = f"ntfy://127.0.0.1:{port}/topic?mode=private"
        assert send(url, notice).is_sent
    assert len(parts) > 1
    assert max(map(len, parts)) <= service_at(url).body_maxlen
    assert parts[-1].endswith("And 20 more.")


def test_many_senders_send_each_message_once_and_a_digest_as_one(store):
    sink = SinkStage(store, FLOOD, replace(FLOOD, name="gathered", digest=0.01))
    sink.writer.take([said(f"Flood number {number} hits the north", 10 * number) for number in range(20)])
    sent = []

    def work():
        sender = Sender(store, "hook", lambda batch, alerts: sent.append([alert.id for alert in alerts]) or SENT)
        eventually(lambda: (sender.send_next(), sum(map(len, sent)) >= 40)[1])

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(len, sent)) == [1] * 20 + [20]
    assert sorted(name for message in sent for name in message) == sorted(alert.id for alert in sink.stored())


def test_what_a_dead_sender_had_claimed_goes_again_under_the_same_id(store):
    SinkStage(store, replace(FLOOD, digest=0.01)).writer.take([said("A flood", 0), said("The flood is over", 60)])
    outbox = store.alerts.outbox
    claimed = eventually(lambda: outbox.claim("hook", 600))
    assert outbox.claim("hook", 600) is None
    outbox.extend_claim(claimed, 0)
    assert outbox.claim("hook", 600) == claimed
    assert len(claimed.alert_ids) == 2


@contextmanager
def mail_server(tmp_path, monkeypatch):
    """Takes mail only over TLS, from the user `news`. Yields its Apprise URL and what it is sent."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(
        Handler(),
        "127.0.0.1",
        free_port(),
        ready_timeout=60,
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *asked: AuthResult(success=asked[-1].password == b"p/w#@?", handled=False),
    )
    server.start()
    try:
        yield (
            f"mailtos://news:p%2Fw%23%40%3F@127.0.0.1:{server.port}?from=news@example.org&to=desk@example.org",
            received,
        )
    finally:
        server.stop()


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_alerts_and_scheduled_reports_are_mailed_with_their_pictures_inline(embedded, tmp_path, monkeypatch):
    rule = Rule("Client <b>", "zorblatt", targets=("hook",), zone="Asia/Kolkata")
    footage = Footage([Shown("Zorblatt wins the election", 1, 4)], format=SMALL)
    with mail_server(tmp_path, monkeypatch) as (url, received):
        sink = SinkStage(embedded, rule, replace(rule, name="Morning", schedule="*:*"), addresses={"hook": url})
        scheduled = rules.in_force(embedded)[1]
        embedded.alerts.rules.note_reported(scheduled, ZERO)
        sink.take(*updates_from(samples_of(footage, 5)))
        assert report_alert(embedded, rules.in_force(embedded)[1], time.time())
        sender = sender_to(embedded, url)
        assert [sender.send_next() for _ in range(3)] == [True, True, False], described(embedded, sink.stored())
    assert received[0]["Subject"] == "Client <b>: zorblatt on one"
    assert re.fullmatch(r"Morning: 1 hit until .* IST", received[1]["Subject"])
    for mail in received:
        html = mail.get_body(("html",)).get_content()
        inline = {part["Content-ID"].strip("<>"): part.get_content_type() for part in mail.walk() if part["Content-ID"]}
        assert set(re.findall(r'src="cid:([^"]+)"', html)) == set(inline)
        assert {"image/png", "image/jpeg"} <= set(inline.values())
        assert "election" in html.lower()
        assert "IST" in html or "Kolkata" in html
