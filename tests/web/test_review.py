"""Whole jobs in a browser, checked on the disk."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.edits import jpeg, scaled
from tests.libraries import opened, photo, shot, taken, tree, write
from tests.support import blotches, eventually, in_both_browsers


def twins(folder, count):
    return write(
        folder, {f"{place}/{seed:02d}.jpg": jpeg(blotches(seed)) for seed in range(count) for place in ("a", "backup")}
    )


def press(page, name, **options):
    page.get_by_role("button", name=re.compile(f"^{name}")).first.click(**options)


def bar(page):
    return expect(page.locator(".bar"))


def open_duplicates(page, client, more=""):
    page.goto(f"{client.link}#view=duplicates{more}")
    expect(page.locator(".keeper")).to_be_visible()


@in_both_browsers
def test_sixty_groups_are_cleared_in_four_actions_and_restored_from_the_trash_in_two(page, serve, folder, tmp_path):
    twins(folder, 60)
    before, trash = tree(folder), tmp_path / "share/Trash"
    with serve(folder) as client:
        page.goto(client.link)
        page.get_by_role("link", name="Duplicates").click()
        press(page, "Accept all 60")
        press(page, "Clear 60 files")
        expect(page.get_by_role("dialog")).to_contain_text("folder/backup/59.jpgfolder/a/59.jpg stays")
        assert tree(folder) == before
        press(page, "Move 60 files")
        expect(page.get_by_text("No duplicates", exact=True)).to_be_visible()
        assert (len(tree(folder / "a")), tree(folder / "backup"), len(tree(trash / "info"))) == (60, {}, 60)

        press(page, "History")
        press(page, "Restore")
        expect(page.get_by_role("dialog")).to_contain_text("Restored 60 files")
        bar(page).to_contain_text("of 60, 0 decided")
        assert (tree(folder), tree(trash)) == (before, {})


@in_both_browsers
def test_a_double_click_on_any_action_counts_once(page, serve, folder):
    twins(folder, 7)
    with serve(folder) as client:
        open_duplicates(page, client)
        for action, result in (
            ("Not duplicates", "Group 1 of 6, 0 decided"),
            ("Accept$", "Group 2 of 6, 1 decided"),
            ("Keep all", "Group 3 of 6, 2 decided"),
            ("Only the keeper", "Group 4 of 6, 3 decided"),
            ("Clear$", "Group 4 of 6, 4 decided"),
            ("Undo", "Group 4 of 6, 3 decided"),
            ("Make keeper", "Group 4 of 6, 3 decided"),
            ("Accept all", "Clear 5 files"),
            ("Clear 5 files", "Clear 5 files"),
            ("Move 5 files", "Group 1 of 1, 1 decided"),
            ("History", "Group 1 of 1"),
        ):
            press(page, action, click_count=2, delay=60)
            bar(page).to_contain_text(result)
        assert sorted(tree(folder / "backup")) == ["00.jpg", "02.jpg", "04.jpg"]
        assert not (folder / "a/04.jpg").exists()
        press(page, "Take back", click_count=2, delay=60)
        press(page, "Restore", click_count=2, delay=60)
        bar(page).to_contain_text("of 7")
        assert len(tree(folder)) == 14


@in_both_browsers
def test_decisions_by_keyboard_survive_a_reload_a_restart_and_a_new_name(page, serve, folder):
    twins(folder, 4)
    with serve(folder) as client:
        open_duplicates(page, client)
        for key in ("a", "Shift+Digit2", "a", "s", "u", "2"):
            page.keyboard.press(key)
        bar(page).to_contain_text("Clear 3 files")
        page.reload()
        bar(page).to_contain_text("Group 3 of 4, 3 decided")
        page.keyboard.press("f")
        expect(page.get_by_role("dialog")).to_contain_text("02.jpg in folder/a")
        page.go_back()
        expect(page.get_by_role("dialog")).to_have_count(0)
        bar(page).to_contain_text("Group 3 of 4")
    (folder / "backup/00.jpg").rename(folder / "backup/renamed.jpg")
    with serve(folder, "--port", client.base_url.port) as client:
        expect(page.locator("#status")).to_contain_text("started again")
        page.reload()
        expect(page.get_by_role("heading")).to_have_text("This link is out of date")
        open_duplicates(page, client, "&dialog=clear")
        press(page, "Move 3 files")
        bar(page).to_contain_text("Group 1 of 1")
    assert sorted(tree(folder)) == ["a/00.jpg", "a/02.jpg", "a/03.jpg", "backup/01.jpg", "backup/03.jpg"]


@in_both_browsers
def test_a_held_file_shows_what_differs_and_goes_only_with_its_loss_named(page, serve, folder):
    original = shot(exif=taken())
    write(folder, {"a/1.jpg": original, "b/1.jpg": shot(scaled(opened(original), 0.5), 80), "b/1.txt": b"our cat"})
    with serve(folder) as client:
        (place,) = (one["id"] for one in client.get("/api/folders").json() if one["path"].endswith("/b"))
        open_duplicates(page, client, f"&folder={place}")
        expect(page.locator(".keeper")).to_contain_text(re.compile(r"folder/a.*Taken20.*CameraMaker.*CompanionsNone"))
        expect(page.locator(".member").last).to_contain_text(re.compile(r"Held.*folder/b.*Companions1\.txt"))
        expect(page.get_by_role("button", name="Accept all")).to_be_disabled()
        press(page, "Clear anyway")
        press(page, "Clear 1 file")
        expect(page.get_by_role("dialog")).to_contain_text(
            re.compile(r"would lose.*companions that the keeper lacks: 1\.txt")
        )
        press(page, "Move 1 file")
        expect(page.get_by_text("No duplicates", exact=True)).to_be_visible()
    assert sorted(tree(folder)) == ["a/1.jpg", "b/1.txt"]


@in_both_browsers
def test_a_burst_gets_the_same_review(page, serve, folder):
    frames = {
        f"{shift}.jpg": photo(1, "city").rotate(shift / 2).crop((20 + shift, 20, 280 + shift, 210))
        for shift in (0, 3, 6)
    }
    write(folder, {name: jpeg(frame) for name, frame in frames.items()})
    with serve(folder) as client:
        open_duplicates(page, client, "&level=similar")
        for key in "dc":
            page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_contain_text("What you would lose with 2 files")
        press(page, "Move 2 files")
        eventually(lambda: len(tree(folder)) == 1)


@in_both_browsers
def test_the_open_group_follows_the_disk_and_an_unusable_trash_is_explained(page, serve, folder, tmp_path):
    twins(folder, 3)
    (tmp_path / "share/Trash").write_text("a file in its place")
    with serve(folder) as client:
        open_duplicates(page, client)
        page.keyboard.press("j")
        bar(page).to_contain_text("Group 2 of 3")
        (folder / "backup/00.jpg").unlink()
        bar(page).to_contain_text("Group 1 of 2")
        expect(page.locator(".keeper")).to_contain_text("01.jpg")
        (folder / "backup/01.jpg").unlink()
        expect(page.locator(".keeper")).to_contain_text("02.jpg")
        for key in "ac":
            page.keyboard.press(key)
        press(page, "Move 1 file")
        expect(page.get_by_role("dialog")).to_contain_text("cannot be used")
        expect(page.get_by_role("dialog")).not_to_contain_text(re.compile("Errno|--move-to"))
        assert (folder / "backup/02.jpg").exists()


@pytest.fixture
def review(serve, folder):
    write(folder, {"a.jpg": shot(), "b.jpg": shot(), "c.jpg": shot()})
    with serve(folder) as client:
        (group,) = client.get("/api/review").json()["groups"]
        ids = {one["name"][0]: one["id"] for one in (group["keep"], *group["others"])}

        def decide(keeper, **actions):
            decision = {
                "group": group["id"],
                "keeper": ids[keeper],
                "actions": {ids[one]: actions[one] for one in actions},
            }
            client.post("/api/review/decisions", json=[decision]).raise_for_status()
            return client.get("/api/review/plan").json()

        yield client, decide


def test_no_decision_clears_the_keeper_and_a_changed_plan_is_refused(review, folder):
    client, decide = review
    plan = decide("a", a="overrule", b="clear")
    assert [move["file"]["name"] for move in plan["moves"]] == ["b.jpg"]
    decide("a", b="clear", c="clear")
    assert (client.post(f"/api/review/plan/{plan['id']}").status_code, len(tree(folder))) == (409, 3)


def test_a_decision_lapses_with_its_grounds(review, folder):
    client, decide = review
    decide("a", b="clear", c="clear")
    (folder / "b.xmp").write_text("five stars")
    eventually(lambda: client.get("/api/review").json()["groups"][0]["held"])
    assert [move["file"]["name"] for move in client.get("/api/review/plan").json()["moves"]] == ["c.jpg"]


def test_the_history_of_other_folders_is_not_shown(serve, folder, tmp_path, index):
    twins(other := tmp_path / "other", 2)
    twins(folder, 1)
    index.update(other)
    first, second = index.duplicates(other)
    index.dismiss(first.keep, *first.others)
    (moved,) = index.clear([second], trash=True).moved
    with serve(folder) as client:
        assert client.get("/api/history").json() == {"clearings": [], "dismissals": []}
        assert client.post(f"/api/history/clearings/{moved.batch}/undo").status_code == 404
