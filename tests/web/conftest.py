import contextlib
import subprocess

import httpx
import pytest

from tests.support import COMMAND, eventually, running


@pytest.fixture(scope="session")
def serve():
    @contextlib.contextmanager
    def serving(folder, *options):
        """The real command, and a client that holds its token."""
        command = [*COMMAND, "serve", folder, "--no-open", "--port", 0, *options]
        with running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            link = process.stdout.readline().strip()
            address, token = link.split("/?token=")
            with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
                client.link, client.token, client.process = link, token, process
                eventually(lambda: not client.get("/api/status").json()["indexing"])
                yield client

    return serving


@pytest.fixture(scope="session")
def client(serve, indexed, examples):
    """A server of the examples. Change nothing through it."""
    with serve(examples, "--index", indexed.path) as opened:
        yield opened
