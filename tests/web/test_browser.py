"""The console in a real Chromium, in two time zones."""

import contextlib
import csv
import shutil
import socket
import threading
from pathlib import Path

import newsspot
import pytest
import uvicorn
from aired_text import CRAWL, HOUR, SUBTITLE, air, archive, passage, still  # noqa: F401
from conftest import SMALL
from live import Running, eventually, free_port, webhook
from newsspot.app.demo.footage import Footage, Shown
from newsspot.index.batch import Batch
from newsspot.index.store import Store
from newsspot.web.console import console
from PIL import Image
from playwright.sync_api import expect, sync_playwright

# ruff: noqa: F811

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
expect.set_options(timeout=60_000)

PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page_in(browser):
    pages, faults = [], []

    def opened(zone, **options):
        page = browser.new_page(timezone_id=zone, locale="en-GB", **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(page_in):
    return page_in("Asia/Kolkata")


@contextlib.contextmanager
def served(store):
    server = uvicorn.Server(uvicorn.Config(console(store), log_config=None, ws="none", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def filmed(data):
    """The console on generated footage, with a sentence of subtitles."""
    with Store.open(data) as store, served(store) as site:
        origin = store.sources.all()[0].origin
        store.write(Batch(origin, [passage(origin, 2, 4, "The count is over.", SUBTITLE)]))
        yield site


@pytest.fixture
def written(archive):
    """The console on an archive that a test fills with text."""
    with served(archive) as site:
        yield site


def downloaded_rows(page):
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    return list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def test_search_to_playing_clip_and_transcript_by_keyboard(page, filmed):
    page.goto(filmed)
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("zorblatt\n")
    expect(page.locator(".caption")).to_have_text("Zorblatt wins the election")
    expect(page.locator(".frame img")).not_to_have_js_property("naturalWidth", 0)
    page.locator("button.play").press("Enter")
    eventually(lambda: page.locator("video").evaluate("video => video.currentTime > 0.3 && video.videoWidth == 640"))
    page.locator("video").evaluate("video => video.pause()")
    page.locator(".transcript").get_by_text("The count is over.").click()
    expect(page.locator("video")).to_have_js_property("currentTime", 2)
    expect(page.locator(".line.current").first).to_have_text("The count is over.")
    page.keyboard.press("Escape")

    held = []
    page.route("**/api/report?*", lambda route: held.append(route))
    page.get_by_text("Download report").click()
    eventually(lambda: page.get_by_text("Download report").get_attribute("aria-busy") and held)
    with page.expect_download() as download:
        held[0].continue_()
    assert download.value.suggested_filename == "report.html"
    report = download.value.path().rename(download.value.path().with_suffix(".html"))
    page.goto(report.as_uri())
    expect(page.locator(".frame img")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_text("Play the clip").click()
    expect(page.locator(".transcript")).to_contain_text("The count is over.")


def test_a_link_and_its_export_hold_the_same_hits_in_any_zone(page_in, archive, written):
    air(archive, "one", [(60, 70, "Flood flood flood"), (120, 130, "Flood at last"), (3000, 3010, "Flood, later")])
    kolkata, london = page_in("Asia/Kolkata"), page_in("Europe/London")
    kolkata.goto(f"{written}/?q=flood")
    kolkata.get_by_label("Since").fill("2026-05-04 23:30")
    kolkata.get_by_label("Until").fill("2026-05-04 23:45")
    kolkata.get_by_label("Order").select_option("relevance")
    kolkata.get_by_role("button", name="Search").click()
    expect(kolkata.locator(".caption")).to_have_count(2)
    shown = kolkata.locator(".caption").all_inner_texts()
    london.goto(kolkata.url)
    expect(london.locator(".caption")).to_have_text(shown)
    expect(london.get_by_label("Since")).to_have_value("2026-05-04 19:00")
    expect(kolkata.locator("#zone")).to_contain_text("India")
    expect(london.locator("#zone")).to_contain_text("United Kingdom")
    for page, clock, offset in [(kolkata, "23:31:00", "+05:30"), (london, "19:01:00", "+01:00")]:
        expect(page.locator(".hit", has_text="Flood flood").locator("time")).to_contain_text(clock)
        rows = downloaded_rows(page)
        assert [row["caption"] for row in rows] == shown
        assert f"2026-05-04T{clock}.000{offset}" in [row["at"] for row in rows]


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "Europe/London"])
def test_counts_lead_to_their_hits(page_in, archive, written, zone):
    lines = [(start, start + 5, f"Flood, storm number {start}") for start in (60, 1700, 1900, 2 * HOUR)]
    air(archive, "one", [*lines, (100, 105, "A flood, storm and hail.", SUBTITLE)], seconds=3 * HOUR)
    air(archive, "undated", [(0, 5, "Flood, storm")], is_dated=False)
    still(archive, "stills", "Flood, storm")
    page = page_in(zone)
    page.goto(f'{written}/trends?words="flood, storm", hail&since=2026-05-04T18:00:00Z&exact=true')
    expect(page.locator("tbody tr")).to_have_count(6)
    expect(page.locator(".warning")).to_contain_text("1 hit in footage with no date")
    counts = page.locator("td[data-name=Shown] a, td[data-name=Said] a")
    assert counts.all_inner_texts() == ["4", "1", "1", "1", "1"]
    first_bar = page.locator("figure a").first
    links = [(link.get_attribute("href"), int(link.inner_text())) for link in counts.all()]
    links.append((first_bar.get_attribute("href"), 2 if zone == "Asia/Kolkata" else 3))
    for link, count in links:
        page.goto(written + link)
        expect(page.locator(".hit")).to_have_count(count)

    page.goto(f"{written}/?q=flood&channel=stills")
    expect(page.locator(".hit time")).to_contain_text("4 May 2026")
    expect(page.locator(".hit time")).to_contain_text("frame.jpg")
    page.goto(f"{written}/?q=number&channel=one")
    expect(page.locator(".bin")).to_have_count(4)
    page.get_by_label("Exact words").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".caption")).to_have_text(["Flood, storm number 1700"])


def test_mistakes_are_explained(page, archive, written):
    air(archive, "one", [(0, 5, "Flood <img src=x>")])
    for path, message in [
        ("/?q=flood&page=3", "This page is past the last"),
        ("/?q=flood&page=x", "not a number from 1 up"),
        ("/?q=(<img src=x>", "▶(<img src=x>"),
        ("/?q=flood&order=oldest", "order must be 'newest' or 'relevance'"),
        ("/trends?words=a,b,c,d,e,f,g", "compare at most 6 queries"),
        ("/captions", "Flood <img src=x>"),
    ]:
        page.goto(written + path)
        expect(page.locator(".results")).to_contain_text(message)


def test_serve_starts_without_an_archive(page, tmp_path):
    with Running("serve", "--data", tmp_path / "new", "--port", 0) as server:
        site = eventually(lambda: server.log.partition("is at ")[2].strip())
        for path in ("/?q=flood", "/captions", "/stories", "/trends", "/teach"):
            page.goto(site + path)
            expect(page.get_by_text("The archive is empty")).to_be_visible()


def test_captions_follow_a_channel_and_stories_open_their_passages(page, archive, written):
    origin = air(archive, "one", [(0, 9, "Floods cut off villages near Vadorin", CRAWL), (0, 60, "18:00 GMT")])
    page.goto(f"{written}/captions?latest=true")
    expect(page.locator(".caption")).to_have_count(1)
    archive.write(Batch(origin, [passage(origin, 70, 80, "Thousands flee flooding in Vadorin")]))
    expect(page.locator(".caption").first).to_have_text("Thousands flee flooding in Vadorin")
    page.goto(f"{written}/captions?all=true")
    expect(page.locator(".caption")).to_have_count(3)
    assert len(downloaded_rows(page)) == 3
    page.get_by_role("link", name="Stories").click()
    page.get_by_text("Shown 2 times").click()
    page.locator(".texts a").last.click()
    expect(page.locator(".caption")).to_have_text("Thousands flee flooding in Vadorin")


def test_wrong_denies_the_term_and_right_confirms_the_form(page, archive, written):
    air(archive, "one", [(0, 5, "Elections are near"), (10, 15, "Election results")])
    page.goto(f"{written}/?q=election")
    plural, singular = page.locator(".hit", has_text="are near"), page.locator(".hit", has_text="results")
    plural.get_by_text("Right").click()
    expect(plural).to_contain_text("Confirmed")
    page.reload()
    plural.get_by_text("Undo").click()
    plural.get_by_text("Wrong").dblclick()
    expect(plural).to_contain_text("Rejected")
    assert [(one.word, one.is_right) for one in archive.corrections.all()] == [("election", False)]
    page.reload()
    expect(singular).to_be_visible()
    expect(plural).to_have_count(0)
    page.goto(f"{written}/?q=elections")
    expect(plural).to_be_visible()


def test_naming_one_word_leaves_the_other_cards_alone(page, archive, written):
    air(archive, "one", [(0, 5, "Zorblalt wins"), (10, 15, "Zorblalt speaks"), (20, 25, "Quenmark opens")])
    page.goto(f"{written}/teach")
    inputs = page.get_by_label("The marked word")
    inputs.nth(1).fill("Half typed")
    inputs.first.fill("Zorblatt")
    page.keyboard.press("Enter")
    expect(page.locator(".taught .hit")).to_have_count(1)
    expect(inputs).to_have_value("Half typed")
    page.goto(f"{written}/?q=zorblatt")
    expect(page.locator(".caption")).to_have_text(["Zorblatt speaks", "Zorblatt wins"])
    page.goto(f"{written}/teach")
    page.get_by_text("Undo").click()
    expect(page.get_by_text("No corrections yet")).to_be_visible()


def test_a_face_is_named_on_teach(page, archive, written, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "faces")
    from drawn_faces import scene

    Image.fromarray(scene([2], 8, 8)).save(tmp_path / "guest.png")
    newsspot.index(tmp_path / "guest.png", data=archive.name, faces=True)
    page.goto(f"{written}/teach")
    page.get_by_label("This face's name").fill("Mira Zorblatt")
    page.keyboard.press("Enter")
    expect(page.locator(".taught .hit")).to_contain_text("Mira Zorblatt")
    page.goto(f"{written}/?q=person:Zorblatt")
    page.get_by_text("Wrong").click()
    expect(page.get_by_text("Rejected")).to_be_visible()
    page.goto(f"{written}/teach")
    expect(page.locator(".taught .tag")).to_have_text(["is not", "is"])


def test_every_page_fits_a_phone(page_in, filmed):
    page = page_in("Europe/London", viewport=PHONE)
    for path, content in [
        ("/?q=airport", ".strip img"),
        ("/captions", ".strip img"),
        ("/trends?words=hospital,count", "td[data-name='First on air']"),
        ("/stories", ".story"),
        ("/teach", ".strip img"),
    ]:
        page.goto(filmed + path)
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        if content == ".strip img":
            eventually(lambda: page.locator(".strip img").first.bounding_box()["height"] >= 20)


def test_rule_to_live_alert_with_its_whole_clip(page, tmp_path):
    video = Footage([Shown("Zorblatt wins the election", 0, 6)], logo="ONE TV", format=SMALL).write(
        tmp_path / "a.ts", 6
    )
    port, name = free_port(), "<b>mine</b>"
    with webhook() as (hook, received):
        (tmp_path / "a.toml").write_text(
            f'listen = "127.0.0.1:{port}"\n[addresses]\ndesk = "{hook}"\n[recording]\nfree = "1MB"\n'
            f'[[channel]]\nname = "one"\nurl = "{video}"'
        )
        with Running("watch", tmp_path / "a.toml") as watch:
            eventually(lambda: "receiving" in watch.log)
            page.goto(f"http://127.0.0.1:{port}/live")
            expect(page.locator(".captions li").first).to_contain_text("wins the election")
            eventually(lambda: page.request.get(f"http://127.0.0.1:{port}/api/search?q=zorblatt").json()["hits"])
            page.get_by_role("link", name="Alerts").click()
            page.get_by_text("New rule").click()
            page.get_by_label("Name", exact=True).fill(name)
            page.get_by_label("Query").fill("zorblatt")
            page.get_by_label("desk").check()
            page.get_by_role("button", name="Test").click()
            expect(page.locator(".outcome .caption").first).to_have_text("Zorblatt wins the election")
            page.get_by_role("button", name="Save").click()
            expect(page.locator(".history .rule").first).to_have_text(name)
            page.locator(".history button.play").first.click()
            eventually(lambda: page.locator("video").evaluate("video => video.duration > 0"))
            assert page.locator("video").evaluate("video => video.duration") > 11
            page.keyboard.press("Escape")
            expect(page.locator(".history .delivery").first).to_contain_text("desk: sent")
            page.get_by_text("Snooze 1 h").click()
            expect(page.get_by_text("snoozed until")).to_be_visible()
            assert "SECRET" not in page.content() + page.request.get(f"http://127.0.0.1:{port}/api/rules").text()
    assert received[0]["alerts"][0]["alert"] == name
