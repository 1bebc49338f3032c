import pytest


@pytest.fixture(scope="session")
def client(serve, indexed, examples):
    """A server of the examples. Change nothing through it."""
    with serve(examples, "--index", indexed.path) as opened:
        yield opened
