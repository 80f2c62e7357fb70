"""The console's JSON API, and its guard."""

import asyncio
import csv
import io
import random
from collections import Counter
from urllib.parse import urlsplit

import av
import pytest
from aired_text import DAY, EVENING, HOUR, SUBTITLE, air, archive, still  # noqa: F401
from fastapi.testclient import TestClient
from newsspot import UsageError
from newsspot.core.times import utc
from newsspot.index.store import Store
from newsspot.index.store.abandoning import abandoned
from newsspot.web.console import console

# ruff: noqa: F811

ZONES = "Asia/Kolkata", "Europe/London", "America/St_Johns", "UTC"


def client_of(store, **options):
    return TestClient(console(store, **options), "http://127.0.0.1:8765")


@pytest.fixture
def client(data):
    with Store.open(data) as store:
        yield client_of(store)


def get(client, path, **parameters):
    response = client.get(f"/api{path}", params=parameters or None)
    assert response.status_code == 200, response.text
    return response.json() if "json" in response.headers["content-type"] else response


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_the_page_of_a_hit_that_was_said_marks_its_word(archive):
    air(archive, "one", [(5, 9, "They say that Zorblatt has won.", SUBTITLE)])
    client = client_of(archive)
    (hit,) = get(client, "/search", q="zorblatt")["hits"]
    marked = [["They say that ", False], ["Zorblatt", True], [" has won.", False]]
    assert get(client, f"/hits/{hit['id']}")["quote"] == hit["quote"] == marked


@pytest.mark.parametrize("path", ["/api/rising", "/api/search"])
def test_work_stops_when_its_client_has_left(archive, monkeypatch, path):
    air(archive, "one", [(5, 9, "They say that Zorblatt has won.", SUBTITLE)])
    last_aired, sent = archive.words.last_aired, []
    arriving = iter([{"type": "http.request"}])

    def after_the_departure(scope):
        assert abandoned.get().wait(60)
        return last_aired(scope)

    async def receive():
        return next(arriving, {"type": "http.disconnect"})

    async def send(message):
        sent.append(message.get("body", b""))

    monkeypatch.setattr(archive.words, "last_aired", after_the_departure)
    request = {"type": "http", "method": "GET", "path": path, "query_string": b"q=zorblatt"}
    asyncio.run(console(archive)(request | {"headers": [(b"host", b"localhost")]}, receive, send))
    assert b"the request was abandoned" in b"".join(sent)


def test_search_pictures_timeline_and_export(client, news):
    answer = get(client, "/search", q="zorblatt", channel="one")
    (hit,) = answer["hits"]
    assert answer["searched"] == ["one: 18 s watched"]
    assert hit["quote"] == [["Zorblatt", True], [" wins the election", False]]
    assert get(client, f"/hits/{hit['id']}/picture").content.startswith(b"\x89PNG")
    assert get(client, f"/hits/{hit['id']}/snapshot").headers["content-type"] == "image/webp"
    assert [sum(row["hits"]) for row in get(client, "/timeline", q="zorblatt")["channels"]] == [1]
    assert "/api/search" in get(client, "/openapi.json")["paths"]
    for path in (
        "search",
        "export",
        "report",
        "trends",
        "captions",
        f"hits/{hit['id']}",
        f"hits/{hit['id']}/transcript",
    ):
        text = client.get(f"/api/{path}?q=zorblatt").text
        assert "wins the election" in text
        assert str(news.parent) not in text


def test_a_clip_comes_in_ranges_and_its_transcript_is_timed_from_its_start(client):
    (hit,) = get(client, "/search", q="closes hospital")["hits"]
    clip = get(client, f"/hits/{hit['id']}/clip", before=2, after=2).content
    with av.open(io.BytesIO(clip)) as container:
        assert container.duration / av.time_base == pytest.approx(4, abs=0.2)
    part = client.get(f"/api/hits/{hit['id']}/clip?before=2&after=2", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, clip[100:200])
    captions = get(client, f"/hits/{hit['id']}/transcript", before=2, after=2)["captions"]
    assert [one["offset"] for one in captions if one["text"] == hit["caption"]] == [2]


def random_archive(store, chance):
    """Files that begin at odd times, one of them undated, with stills, long stays, and hits on the hour."""
    for channel, is_dated in [("one", True), ("one", True), ("two", True), ("two", False)]:
        zero = EVENING + chance.choice([0, chance.uniform(0, DAY)])
        lines = []
        for number in range(25):
            start = chance.choice([chance.uniform(0, 3 * HOUR), 1800 * chance.randrange(6)])
            others = {"kind": chance.choice(["caption", "crawl", "subtitle"]), "programme": chance.choice(["A", "A B"])}
            text = f"{chance.choice(['Flood', 'Budget', 'Flood budget'])} item {number}"
            lines.append((start, start + chance.choice([0, 4, 30, 2000]), text, others))
        air(store, channel, lines, zero, 4 * HOUR, is_dated=is_dated)
    still(store, "stills", "Flood in a still", EVENING + HOUR)


@pytest.mark.parametrize("seed", range(4))
def test_every_count_link_and_export_opens_the_hits_that_it_was_made_from(archive, seed):
    chance = random.Random(seed)
    random_archive(archive, chance)
    client = client_of(archive)

    def opened(link):
        """As someone in another zone opens it."""
        query = f"{urlsplit(link).query}&zone={chance.choice(ZONES)}"
        return [(row["keyword"], row["id"]) for row in rows_of(get(client, f"/export?{query}"))]

    since, until = (f"{utc(EVENING + hours * HOUR):%Y-%m-%d %H:%M}" for hours in (chance.uniform(0, 3), 27.2))
    asked = {"zone": ZONES[seed], "exact": True} | ({"since": since, "until": until} if seed else {})
    answer = get(client, "/search", q="flood", limit=500, order="relevance", **asked)
    assert [("flood", hit["id"]) for hit in answer["hits"]] == opened(f"/?{answer['parameters']}") != []

    for row in get(client, "/timeline", q="flood", **asked)["channels"]:
        bars = [opened(link) if link else [] for link in row["links"]]
        assert list(map(len, bars)) == row["hits"]
        assert sorted(hit for bar in bars for hit in bar) == sorted(opened(row["link"]))

    by = ["hour", "day", "programme", "hour"][seed]
    trends = get(client, "/trends", q=["flood", "budget NOT flood"], by=by, **asked)
    for count, link in [("appearances", "shown_link"), ("mentions", "said_link")]:
        for row in trends["tallies"] + trends["totals"]:
            assert link not in row or len(opened(row[link])) == row[count]
        sums = Counter()
        for row in trends["tallies"]:
            sums[row["query"], row["channel"]] += row[count]
        assert sums == Counter({(row["query"], row["channel"]): row[count] for row in trends["totals"]})
        assert all(link in row for row in trends["totals"] if row[count])

    words = get(client, "/rising", since=f"{utc(EVENING - HOUR)}", zone=asked["zone"])["words"]
    assert [len(opened(word["link"])) for word in words] == [word["hits"] for word in words] != []


def test_a_link_opens_nothing_that_airs_later(archive):
    air(archive, "one", [(0, 5, "Flood")])
    client = client_of(archive)
    same = get(client, "/search", q="flood")["parameters"]
    air(archive, "one", [(0, 5, "Flood")], zero=EVENING + 3650 * DAY)
    assert len(get(client, f"/search?{same}")["hits"]) == 1
    assert len(get(client, "/search", q="flood")["hits"]) == 2


def test_captions_come_in_pages_as_a_feed_and_as_a_file(archive):
    air(archive, "one", [(10 * number, 10 * number + 5, f"Item {number}.", SUBTITLE) for number in range(7)])
    client = client_of(archive)

    def numbers(answer):
        return [int(one["text"][5]) for one in answer["captions"]], answer["more"]

    assert numbers(get(client, "/captions", limit=4)) == ([0, 1, 2, 3], True)
    assert numbers(get(client, "/captions", limit=4, offset=4)) == ([4, 5, 6], False)
    assert numbers(get(client, "/captions", limit=2, latest=True)) == ([6, 5], False)
    assert len(rows_of(get(client, "/captions", format="csv"))) == 7


def test_corrections_accumulate_and_undo_removes_one(client):
    (hit,) = get(client, "/search", q="zorblatt")["hits"]
    first, second = (client.post("/api/lessons", json={"hit": hit["id"], "word": "Sorblat"}).json() for _ in range(2))
    assert get(client, "/search", q="sorblat")["hits"][0]["correction"] == {"id": second["id"], "is_right": True}
    assert client.delete(f"/api/lessons/{second['id']}").status_code == 204
    assert get(client, "/search", q="sorblat")["hits"][0]["correction"]["id"] == first["id"]
    assert get(client, f"/lessons/{first['id']}/picture").content.startswith(b"\x89PNG")


def test_a_save_from_an_old_tab_is_refused(client):
    assert client.post("/api/rules", json={"name": "a", "query": "flood", "cooldown": "2m"}).status_code == 200
    (rule,) = get(client, "/rules")["rules"]
    path = f"/api/rules?replacing=a&version={rule['version']}"
    statuses = [client.post(path, json={"name": "a", "query": query}).status_code for query in ("storm", "rain")]
    assert (rule["cooldown"], statuses) == (120, [200, 409])


def test_every_call_answers_on_an_empty_archive(archive):
    client = client_of(archive)
    paths = [path for path, calls in get(client, "/openapi.json")["paths"].items() if "get" in calls]
    for path in paths:
        if "{" not in path and path != "/api/live/frame":
            assert client.get(path, params={"q": "flood", "text": "flood"}).status_code == 200, path


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/search?q=a&limit=9999", "limit must be at most 500"),
        ("/search?q=a&order=oldest", "order must be 'newest' or 'relevance'"),
        ("/search?q=a&exact=perhaps", "exact must be true or false"),
        ("/search", "q is missing"),
        ("/trends?" + "&".join(f"q={word}" for word in "abcdefg"), "compare at most 6 queries at once"),
        ("/nothing", "not found"),
    ],
)
def test_bad_parameters_are_named_in_plain_words(archive, path, message):
    assert client_of(archive).get(f"/api{path}").json()["error"].startswith(message)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/search?q=(a", 400), ("/api/search?q=a&since=never", 400), ("/api/search?q=a&zone=../x", 400),
        ("/api/search?q=a&limit=9999", 400), ("/api/search?q=", 400), ("/api/hits/1-2-3/clip?after=999", 400),
        ("/api/hits/99999-1-2/picture", 404), ("/api/hits/..%5Carchive.db/clip", 404), ("/api/alerts/none", 404),
        ("/api/rendering?text=%00", 400), ("/api/live/frame?channel=../archive.db", 404),
    ],
)  # fmt: skip
def test_bad_requests_are_explained(archive, path, status):
    response = client_of(archive).get(path)
    assert (response.status_code, bool(response.json()["error"])) == (status, True)


def test_only_its_own_files_are_served(client):
    assert client.get("/static/%2e%2e/console.py").status_code == 404


def test_other_hosts_other_sites_and_large_bodies_are_refused(client):
    rule = {"name": "a", "query": "a"}
    assert client.get("/api/channels", headers={"Host": "other.example"}).status_code == 421
    assert client.post("/api/rules", json=rule, headers={"Origin": "http://other.example"}).status_code == 403
    assert client.post("/api/rules", json=rule, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.post("/api/rules", json=rule | {"query": "a" * 70_000}).status_code == 413
    assert client.post("/api/rules", json=rule | {"targets": ["json://127.0.0.1:9"]}).status_code == 400
    assert client.post("/api/rules", json=rule | {"notify": "json://127.0.0.1:9"}).status_code == 400
    assert not client.get("/api/rules").json()["rules"]


def test_any_other_address_needs_a_login(archive):
    air(archive, "one", [])
    with pytest.raises(UsageError, match="blank"):
        console(archive, password=" ")
    with pytest.raises(UsageError, match="needs a login"):
        console(archive, "0.0.0.0")
    client = client_of(archive, address="0.0.0.0", password="long enough")
    assert client.get("/api/channels").status_code == 401
    assert client.get("/api/channels", auth=("me", "long enough")).json()["channels"] == ["one"]
    assert [client.get("/", auth=("me", "guess")).status_code for _ in range(11)] == [401] * 10 + [429]
