"""Every `sh` and `python` block of the manual runs, in order, in a folder that holds the example pictures."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from lookalike.cli import app
from tests.support import COMMAND, running

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def home(photos, tmp_path, monkeypatch):
    """With the other folders that the manual speaks of."""
    for name in ("archive", "backup"):
        shutil.copytree(photos / "city", tmp_path / name)
    shutil.copytree(photos / "forest", tmp_path / "backup/forest")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return tmp_path


def install(project, home):
    """What pip would leave for a package with this pyproject.toml."""
    (home / "own-1.dist-info").mkdir()
    (home / "own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1\n")
    points = project[project.index("[project.entry-points.") :].replace("project.entry-points.", "").replace('"', "")
    (home / "own-1.dist-info/entry_points.txt").write_text(points)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_run(page, home, monkeypatch):
    def run_blocks():
        for language, name, code in BLOCK.findall(page.read_text()):
            if language == "toml":
                install(code, home)
            elif name:
                (home / name).write_text(code)
            else:
                command = ["bash", "-eo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
                done = subprocess.run(command, capture_output=True, text=True, input="y\n")
                assert done.returncode == 0, code + done.stderr

    if page.name != "http.md":
        run_blocks()
        return
    subprocess.run([*COMMAND, "index", "photos"], check=True)
    with running(*COMMAND, "serve", "photos", "--no-open", "--port", 0, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("LINK", server.stdout.readline().strip())
        run_blocks()


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs/command-line.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        options = [option.opts[0] for option in command.params if option.opts[0].startswith("--")]
        assert [word for word in (f"`{name}", *options) if word not in manual] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
