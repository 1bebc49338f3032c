"""The hub is a server of our own."""

import hashlib
import http.server
import logging
import random
import threading

import pytest

from lookalike import LookalikeError
from lookalike.methods.networks.weights import PinnedFile, Release

DATA = random.Random(0).randbytes(3_500_000)
RELEASE = Release("semantic", "our/model", "a" * 40, {"file": PinnedFile(len(DATA), hashlib.sha256(DATA).hexdigest())})


class Hub(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers["Range"][6:-1]) if self.server.has_ranges else 0
        self.server.starts.append(start)
        self.send_response(206 if self.server.has_ranges else 200)
        self.send_header("Content-Length", str(len(DATA) - start))
        self.end_headers()
        self.wfile.write(self.server.data[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts, server.data, server.has_ranges = [], DATA, True
        monkeypatch.setenv("LOOKALIKE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_download_is_announced_shows_progress_goes_on_after_a_break_and_happens_once(hub, caplog, has_ranges):
    hub.data, hub.has_ranges, steps = DATA[:2_200_000], has_ranges, []
    with caplog.at_level(logging.WARNING), pytest.raises(LookalikeError, match="semantic:model=FOLDER"):
        RELEASE.file("file", progress=steps.append)
    assert ("(4 MB)" in caplog.text, [step[1:] for step in steps]) == (True, [(1, 3), (2, 3)])
    hub.data = DATA
    assert RELEASE.file("file").read_bytes() == RELEASE.file("file").read_bytes() == DATA
    assert hub.starts == [0, 2_000_000 if has_ranges else 0]


def test_a_cancelled_download_keeps_what_it_has(hub):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        RELEASE.file("file", progress=cancel)
    assert (RELEASE.file("file").read_bytes(), hub.starts) == (DATA, [0, 1_000_000])


def test_a_damaged_download_is_never_used(hub):
    hub.data = DATA[::-1]
    with pytest.raises(LookalikeError, match="damaged"):
        RELEASE.file("file")
    hub.data = DATA
    assert RELEASE.file("file").read_bytes() == DATA
