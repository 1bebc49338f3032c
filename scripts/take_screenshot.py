"""Take the README's screenshot, of our own example pictures: python -m scripts.take_screenshot"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.processes import command, server
from scripts.draw_examples import draw_all

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        pictures, index = Path(temporary, "pictures"), Path(temporary, "index")
        draw_all(pictures)
        command("index", pictures, "--index", index)
        with server(pictures, index) as (client, _):
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1240, "height": 570})
            token = client.headers["Authorization"].removeprefix("Bearer ")
            page.goto(str(client.base_url.join(f"/?token={token}")))
            page.get_by_alt_text("Search by harbor-3.jpg").click()
            page.locator(".card").nth(1).hover()
            page.wait_for_timeout(1000)
            page.screenshot(path=Path(__file__).parent.parent / "docs/screenshot.png")
