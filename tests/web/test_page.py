import base64
import re

import pytest
from playwright.sync_api import expect

from tests.support import blotches, fill


def search_by(page, client, name):
    page.goto(client.link)
    page.get_by_alt_text(f"Search by {name}").click()
    expect(page.locator(".card").first).to_be_visible()


def first_result(page):
    return expect(page.locator(".card").first)


def test_a_click_searches_and_the_address_keeps_the_search(page, client):
    search_by(page, client, "flowers-2.jpg")
    page.get_by_label("Compare by").select_option("moments")
    page.reload()
    expect(page.get_by_label("Compare by")).to_have_value("moments")
    first_result(page).to_contain_text("flowers")
    page.go_back()
    expect(page.get_by_label("Compare by")).to_have_value("blend")
    page.go_back()
    expect(page.get_by_role("list", name="Library")).to_be_visible()


@pytest.mark.parametrize("way", ["choose", "drop", "paste"])
def test_a_file_can_be_chosen_dropped_or_pasted(page, client, examples, way):
    path = examples / "forest/forest-3.jpg"
    search_by(page, client, "city-2.jpg")
    if way == "choose":
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Search by picture").click()
        chooser.value.set_files(path)
    else:
        script = """([way, text]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], "mine.jpg"));
            const Kind = way === "drop" ? DragEvent : ClipboardEvent;
            dispatchEvent(new Kind(way, {dataTransfer: data, clipboardData: data}));
        }"""
        page.evaluate(script, [way, base64.b64encode(path.read_bytes()).decode()])
    first_result(page).to_contain_text("forest-3.jpg100%")


def test_a_dragged_box_searches_a_region(page, client):
    search_by(page, client, "city-1.jpg")
    box = page.locator(".frame").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 80 / 480, box["y"] + box["height"] * 70 / 320)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 420 / 480, box["y"] + box["height"] + 9)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"region=(79|8\d)%2C(69|7\d)%2C3[34]\d%2C2[45]\d"))
    first_result(page).to_contain_text(re.compile(r"city-1-detail\.jpg(9\d|100)%"))


def test_marks_steer_and_can_be_removed(page, client):
    search_by(page, client, "city-2.jpg")
    for name, mark in (("forest-1.jpg", "More like this"), ("city-3.jpg", "Less like this")):
        page.locator(".card", has_text=name).get_by_label(mark).click()
        expect(page.locator(".card", has_text=name)).to_have_count(0)
    first_result(page).to_contain_text("forest")
    page.get_by_role("group", name="More like").get_by_role("button").click()
    first_result(page).to_contain_text("city")


def test_a_palette_with_shares_and_a_folder(page, client):
    page.goto(client.link)
    page.get_by_role("link", name="Colors").click()
    page.get_by_label("Add green").click()
    page.get_by_label("Add pink").click()
    page.get_by_label("Share of color 1").fill("80")
    expect(page.locator("output")).to_have_text(["80%", "20%"])
    first_result(page).to_contain_text("flowers")
    page.get_by_label("Limit to a folder").select_option(label="forest")
    expect(page.locator(".card")).to_have_count(6)


def test_the_large_view_says_why_it_matched(page, client, examples):
    search_by(page, client, "city-1.jpg")
    with page.expect_response(re.compile("search.*method=cah")):
        page.get_by_label("Compare by").select_option("cah")
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    page.locator(".card .picture").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(str(examples / "city"))
    expect(page.get_by_role("img", name=re.compile("histogram"))).to_have_count(2)
    expect(page.locator(".quantized i")).to_have_count(16)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Copies").click()
    page.locator(".card", has_text="mirrored").get_by_role("button").click()
    expect(page.locator("polygon.outline")).to_be_visible()


def test_an_empty_library_fills_while_it_is_open_and_names_stay_text(page, serve, folder):
    with serve(folder) as client:
        page.goto(client.link)
        expect(page.get_by_text("No pictures here yet")).to_be_visible()
        blotches(0).save(folder / "<img src=x onerror=alert(1)>.jpg")
        page.get_by_alt_text("Search by <img").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("<img src=x onerror=alert(1)>.jpg")
        page.locator("#file").set_input_files(__file__)
        expect(page.get_by_role("alert")).to_contain_text("not a picture")
    expect(page.locator("#status")).to_contain_text("not answering")


def test_a_long_grid_holds_few_elements_and_follows_the_arrow_keys(page, serve, folder):
    fill(folder, 900)
    with serve(folder) as client:
        page.goto(client.link)
        page.get_by_role("link", name="Search by 0000.jpg").focus()
        for key in ["ArrowDown"] * 8 + ["ArrowRight"]:
            page.keyboard.press(key)
        expect(page.get_by_role("link", name="Search by 0057.jpg")).to_be_focused()
        page.locator(".library").evaluate("(grid) => grid.scrollTo(0, grid.scrollHeight)")
        page.get_by_alt_text("Search by 0899.jpg").click()
        page.go_back()
        expect(page.get_by_alt_text("Search by 0899.jpg")).to_be_in_viewport()
        assert page.locator(".tile").count() < 100


@pytest.mark.parametrize("view", ["library", "search&id=1", "colors&color=%23ff0000:50", "duplicates"])
def test_every_view_fits_a_phone_and_follows_the_dark_scheme(page, client, view):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{client.link}#view={view}")
    expect(page.locator(".tile, .card, .member").first).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('html, main > *')].every((one) => one.scrollWidth <= 360)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 19, 22)")
