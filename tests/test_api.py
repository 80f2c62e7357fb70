"""The console's JSON API, and its guard."""

import pytest
from fastapi.testclient import TestClient
from newsspot import UsageError
from newsspot.web.console import console


def client_of(data, **options):
    return TestClient(console(data, **options), "http://127.0.0.1:8765")


@pytest.fixture
def client(data):
    return client_of(data)


def test_search_picture_timeline_and_export(client):
    answer = client.get("/api/search", params={"q": "zorblatt", "channel": "one"}).json()
    (hit,) = answer["hits"]
    assert answer["searched"] == ["one: 0:18 watched"]
    assert client.get(f"/api/hits/{hit['id']}/picture").content.startswith(b"\x89PNG")
    assert [sum(row["hits"]) for row in client.get("/api/timeline?q=zorblatt").json()["channels"]] == [1]
    assert "zorblatt wins the election" in client.get("/api/export?q=zorblatt").text
    assert "/api/search" in client.get("/api/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/search?q=(a", 400), ("/api/search?q=a&since=never", 400), ("/api/search?q=a&zone=../x", 400),
        ("/api/search?q=a&limit=9999", 400), ("/api/search?q=", 400), ("/api/hits/1-2-3/clip?after=999", 400),
        ("/api/hits/99999-1-2/picture", 404), ("/api/hits/..%5Carchive.db/clip", 404), ("/api/alerts/none", 404),
        ("/api/rendering?text=%00", 400), ("/api/live/frame?channel=../archive.db", 404),
    ],
)  # fmt: skip
def test_bad_requests_are_explained(client, path, status):
    response = client.get(path)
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


def test_any_other_address_needs_a_login(data):
    with pytest.raises(UsageError, match="needs a login"):
        console(data, "0.0.0.0")
    client = client_of(data, address="0.0.0.0", password="long enough")
    assert client.get("/api/channels").status_code == 401
    assert client.get("/api/channels", auth=("me", "long enough")).json() == {"channels": ["one"]}
    assert [client.get("/", auth=("me", "guess")).status_code for _ in range(11)] == [401] * 10 + [429]
