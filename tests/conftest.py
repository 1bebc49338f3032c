import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import httpx
import hypothesis
import pytest
from PIL import Image

import lookalike
from scripts.draw_examples import draw_all
from tests.support import COMMAND, eventually, running, unavailable

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_the_users_own_index_and_trash(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOKALIKE_INDEX", str(tmp_path / "index"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    (tmp_path / "share").mkdir()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LOOKALIKE_DATA"):
        unavailable("LOOKALIKE_DATA does not name the folder of data sets")
    return Path(os.environ["LOOKALIKE_DATA"]).resolve()


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """Our 39 drawn pictures. Leave them as they are."""
    folder = tmp_path_factory.mktemp("examples")
    draw_all(folder)
    return folder


@pytest.fixture
def photos(examples, tmp_path):
    """A copy of the examples, to change."""
    return Path(shutil.copytree(examples, tmp_path / "photos"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


@pytest.fixture
def index():
    with lookalike.Index() as opened:
        yield opened


@pytest.fixture(scope="session")
def indexed(examples, tmp_path_factory):
    """An index of the examples, to search."""
    with lookalike.Index(tmp_path_factory.mktemp("indexed")) as opened:
        opened.update(examples, method=["blend", "cah", "moments", "keypoints", "colors"])
        yield opened


@pytest.fixture(scope="module")
def strangers(data):
    return [Image.open(path).convert("RGB") for path in sorted((data / "photos").iterdir())[5::10]]


@pytest.fixture(scope="session")
def serve():
    @contextlib.contextmanager
    def serving(folder, *options, wait=True):
        """The real command, and a client that holds its token."""
        command = [*COMMAND, "serve", folder, "--no-open", "--port", 0, *options]
        with running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            link = process.stdout.readline().strip()
            address, token = link.split("/?token=")
            with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
                client.link, client.token, client.process = link, token, process
                eventually(lambda: not (client.get("/api/status").json()["indexing"] and wait))
                yield client

    return serving
