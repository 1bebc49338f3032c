"""The page says what it covers, follows the disk, and keeps the reader's place."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from benchmarks.edits import jpeg
from tests.libraries import photo, shot, taken, write
from tests.support import blotches, eventually, fill, in_both_browsers
from tests.web.test_page import first_result, search_by


@pytest.fixture
def slow(tmp_path, monkeypatch):
    """Makes the method `gated` known to the server. It describes nothing more while the returned file exists."""
    (tmp_path / "gated-1.dist-info").mkdir()
    (tmp_path / "gated-1.dist-info/METADATA").write_text("Name: gated\nVersion: 1\n")
    (tmp_path / "gated-1.dist-info/entry_points.txt").write_text("[lookalike.methods]\ngated = tests.support:Gated\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("GATE", str(gate := tmp_path / "gate"))
    gate.touch()
    return gate


@in_both_browsers
def test_answers_during_the_first_indexing_say_so_and_fill_by_themselves(page, serve, index, folder, slow):
    write(folder, {"a.jpg": jpeg(photo(1, "city"))})
    index.update(folder)
    write(folder, {"b.jpg": jpeg(photo(1, "city"), 60)})
    with serve(folder, "--method", "gated", wait=False) as client:
        page.goto(f"{client.link}#view=search&id=1&find=copies")
        expect(page.get_by_text("No copies so far")).to_be_visible()
        page.get_by_role("link", name="Duplicates").click()
        expect(page.get_by_text("No duplicates so far")).to_be_visible()
        slow.unlink()
        expect(page.locator(".member")).to_have_count(2)
        page.go_back()
        first_result(page).to_contain_text("b.jpg")
        expect(page.locator(".coverage")).to_have_text("among 2 pictures")


def test_a_first_pass_asks_can_be_cancelled_holds_nothing_up_and_is_remembered(page, serve, folder, slow):
    fill(folder, 30)
    with serve(folder) as client:
        page.goto(f"{client.link}#view=search&id=1&method=gated")
        expect(page.locator(".results")).to_contain_text("reads 30 pictures")
        assert client.get("/api/status").json()["jobs_ended"] == 0
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#status")).to_contain_text("Describing 0 of 30")
        page.get_by_role("button", name="Region").click()
        expect(page.locator(".box")).to_be_visible()
        steps = page.evaluate("history.length")
        page.locator(".box").focus()
        for key in ["ArrowLeft", "ArrowRight"] * 24:
            page.keyboard.press(key)
        assert page.evaluate("history.length") == steps
        assert client.get("/api/search?id=1", timeout=10).json()["matches"]
        page.locator("#status-action").click()
        slow.unlink()
        page.get_by_role("button", name=re.compile("Start|Go on")).click()
        expect(page.locator(".coverage")).to_have_text("among 30 pictures")
    fill(folder, 2, first=30)
    with serve(folder) as client:
        page.goto(f"{client.link}#view=search&id=1&method=gated")
        expect(page.locator(".coverage")).to_have_text("among 32 pictures")


def test_text_names_its_download_and_starts_none_unasked(page, serve, folder, tmp_path, monkeypatch):
    for name in ("LOOKALIKE_CACHE", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    fill(folder, 2)
    with serve(folder) as client:
        search_by(page, client, "0000.jpg")
        page.get_by_label("Search by text").fill("a <b>dog")
        page.keyboard.press("Enter")
        expect(page.locator("aside")).to_contain_text(re.compile(r"0000\.jpg.*and “a <b>dog”"))
        expect(page.locator(".results")).to_contain_text("downloads a model of 1.5 GB")
        assert not (tmp_path / "cache").exists()
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot download")


@in_both_browsers
def test_quick_marks_all_count_and_the_place_among_results_stays(page, serve, folder):
    fill(folder, 130)
    with serve(folder) as client:
        search_by(page, client, "0000.jpg")
        page.evaluate("document.querySelectorAll('[data-key=like3], [data-key=like4]').forEach((one) => one.click())")
        expect(page.locator(".marks button")).to_have_count(2)
        expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
        page.get_by_role("button", name="Show more").click()
        page.locator("[data-key=like80]").click()
        expect(page.locator(".marks button")).to_have_count(3)
        expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
        expect(page.locator("[data-key=like80]")).to_be_focused()
        page.wait_for_timeout(400)  # the place is noted once scrolling has paused
        page.locator("[data-key=open80]").click()
        page.reload()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.go_back()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.locator("[data-key=open80]")).to_be_in_viewport()
        expect(page.locator(".marks button")).to_have_count(3)


def test_a_renamed_query_mark_and_folder_stay_the_same_and_a_deleted_mark_goes(page, serve, folder):
    paths = fill(folder / "trip", 6)
    fill(folder / "other", 2, first=6)
    with serve(folder) as client:
        search_by(page, client, "0000.jpg")
        page.get_by_label("Limit to a folder").select_option(label="trip")
        for path in paths[1:3]:
            page.locator(".card", has_text=path.name).get_by_label("More like this").click()
            expect(page.locator(".card", has_text=path.name)).to_have_count(0)
        paths[0].rename(folder / "trip/query.jpg")
        paths[1].rename(folder / "trip/mark.jpg")
        paths[2].unlink()
        (folder / "trip").rename(folder / "Rome")
        expect(page.locator("#folder option:checked")).to_have_text("Rome")
        expect(page.get_by_role("heading", level=1)).to_have_text("query.jpg")
        expect(page.locator(".marks button")).to_have_count(1)
        expect(page.locator(".card .folder")).to_have_text(["folder/Rome"] * 3)


def test_copies_elsewhere_show_with_a_folder_chosen(page, serve, folder):
    write(folder, {"a/1.jpg": shot(), "b/1.jpg": shot()})
    with serve(folder) as client:
        page.goto(client.link)
        page.get_by_label("Limit to a folder").select_option(label="b")
        expect(page.locator(".tile")).to_have_count(1)
        page.locator(".tile a").click()
        page.get_by_role("button", name="Copies").click()
        first_result(page).to_contain_text("folder/a")


@in_both_browsers
def test_the_grid_keeps_its_place_through_a_resize_a_reload_and_new_pictures(page, serve, folder):
    fill(folder, 400)
    with serve(folder) as client:
        page.goto(client.link)
        page.get_by_role("link", name="Search by 0000.jpg").focus()
        page.keyboard.press("End")
        expect(page.get_by_role("link", name="Search by 0399.jpg")).to_be_focused()
        page.locator(".library").evaluate("(grid) => grid.scrollTo(0, 30.2 * grid.clientWidth / 7)")
        expect(page).to_have_url(re.compile(r"at=211\b"))
        anchor = expect(page.get_by_alt_text("Search by 0210.jpg"))
        page.set_viewport_size({"width": 700, "height": 600})
        expect(page.locator(".tile").first).to_have_css("width", re.compile("^1[67]"))
        anchor.to_be_in_viewport()
        page.reload()
        anchor.to_be_in_viewport()
        for seed in range(60):
            blotches(1000 + seed).save(folder / f"!{seed}.jpg")
        expect(page.locator(".tile").first).to_have_attribute("aria-setsize", "460")
        anchor.to_be_in_viewport()


def test_filters_the_order_by_time_and_the_files_that_are_not_shown(page, serve, folder):
    files = {"a.jpg": shot(), "b.jpg": shot(exif=taken("2011:01:01 00:00:00")), "c.jpg": shot(exif=taken())}
    write(folder, files | {"torn.jpg": shot()[:200], "notes.pdf": b"%PDF"})
    with serve(folder) as client:
        page.goto(client.link)
        page.get_by_label("Order").select_option(label="Latest first")
        expect(page.locator(".tile")).to_contain_text(["c.jpg", "b.jpg", "a.jpg"])
        page.get_by_label("Taken").press_sequentially("2011")
        page.keyboard.press("Enter")
        expect(page.locator(".tile")).to_have_text(["b.jpg2011-01-01"])
        page.get_by_label("Camera").press_sequentially("nokia")
        page.keyboard.press("Enter")
        expect(page.get_by_text("No picture passes the filters")).to_be_visible()
        page.get_by_role("button", name="1 skipped, 1 other file").click()
        expect(page.get_by_role("dialog")).to_contain_text(
            re.compile(r"torn\.jpgthe file is.*notes\.pdfit is no picture")
        )


def test_an_unplugged_folder_and_a_moved_upload_are_no_riddles(page, serve, folder, tmp_path):
    upload = shutil.copyfile(fill(folder, 3)[0], tmp_path / "upload.jpg")
    with serve(folder) as client:
        page.goto(client.link)
        page.locator("#file").set_input_files(upload)
        first_result(page).to_contain_text("0000.jpg")
        upload.unlink()
        page.get_by_label("Compare by").select_option("moments")
        expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
        first_result(page).to_contain_text("0000.jpg")
        page.get_by_role("link", name="Library").click()
        folder.rename(tmp_path / "unplugged")
        expect(page.locator("#status")).to_contain_text("is not there")
        expect(page.get_by_text("The folder is not there")).to_be_visible()
        (tmp_path / "unplugged").rename(folder)
        expect(page.locator(".tile")).to_have_count(3)
        eventually(lambda: client.get("/api/status").json()["away"] == [])
