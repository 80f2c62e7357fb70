"""The console in a real Chromium."""

import shutil

import pytest
from conftest import SMALL
from live import Running, eventually, free_port, webhook
from newsspot.app.demo.footage import Footage, Shown
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def site(data):
    with Running("serve", "--data", data, "--port", 0) as server:
        yield eventually(lambda: server.log.partition("is at ")[2].strip())


def test_search_to_playing_clip_by_keyboard(page, site):
    page.goto(site)
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("zorblatt\n")
    expect(page.locator(".caption")).to_have_text("zorblatt wins the election")
    expect(page.locator(".bin")).to_have_count(1)
    page.reload()
    page.locator("button.play").press("Enter")
    eventually(lambda: page.locator("video").evaluate("video => video.currentTime > 0.3 && video.videoWidth == 640"))
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    assert "zorblatt wins" in download.value.path().read_text(encoding="utf-8-sig")
    page.goto(f"{site}/?q=(<img src=x>")
    expect(page.get_by_role("alert")).to_contain_text("▶(<img src=x>")
    page.goto(f"{site}/trends?words=zorblatt,hospital")
    expect(page.locator("tbody tr")).to_have_count(2)


def test_teaching_and_undoing(page, site):
    page.goto(f"{site}/?q=airport")
    page.get_by_text("✗ Wrong").first.click()
    expect(page.get_by_text("Rejected")).to_be_visible()
    page.goto(f"{site}/teach")
    page.get_by_label("The marked word").first.fill("Somebody")
    page.keyboard.press("Enter")
    expect(page.locator(".taught .hit")).to_have_count(2)
    page.goto(f"{site}/?q=somebody")
    expect(page.locator(".caption").first).to_contain_text("somebody")
    page.goto(f"{site}/teach")
    page.get_by_text("Undo").first.click()
    expect(page.locator(".taught .hit")).to_have_count(1)
    page.goto(f"{site}/?q=somebody")
    expect(page.get_by_text("No hits")).to_be_visible()


def test_rule_to_live_alert(page, tmp_path):
    video = Footage([Shown("Zorblatt wins the election", 0, 6)], format=SMALL).write(tmp_path / "a.ts", 6)
    port, name = free_port(), "<b>mine</b>"
    with webhook() as (hook, received):
        (tmp_path / "a.toml").write_text(
            f'listen = "127.0.0.1:{port}"\nnotify = "{hook}"\n'
            f'[[channel]]\nname = "one"\nurl = "{video}"\nrecord = false'
        )
        with Running("watch", tmp_path / "a.toml") as watch:
            eventually(lambda: "receiving" in watch.log, 90)
            page.goto(f"http://127.0.0.1:{port}/live")
            expect(page.locator(".captions")).to_contain_text("wins the election")
            page.get_by_role("link", name="Alerts").click()
            page.get_by_text("New rule").click()
            page.get_by_label("Name", exact=True).fill(name)
            page.get_by_label("Query").fill("zorblatt")
            page.get_by_label("json-").check()
            page.get_by_role("button", name="Test").click()
            expect(page.locator(".outcome .caption").first).to_have_text("zorblatt wins the election")
            page.get_by_role("button", name="Save").click()
            expect(page.locator(".history .rule").first).to_have_text(name)
            expect(page.locator(".history .sent").first).to_be_visible()
            page.get_by_text("Snooze 1 h").click()
            expect(page.get_by_text("snoozed until")).to_be_visible()
            assert "SECRET" not in page.content() + page.request.get(f"http://127.0.0.1:{port}/api/rules").text()
    assert received[0]["alerts"][0]["alert"] == name
