import errno
from unittest import mock

import pytest

from lookalike.store.selection import Selection
from lookalike.web import state as module
from tests.support import eventually, fill


@pytest.fixture
def state(folder):
    fill(folder, 1)
    with module.ServerState(None, Selection.of(folder), "blend", None, 1) as opened:
        yield opened


def test_any_failure_of_the_updater_shows_and_it_goes_on(state, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(state.index, "update", mock.Mock(side_effect=OverflowError("too large")))
        state.keep_up_to_date()
        assert "too large" in eventually(lambda: state.problem)
    state.resume()
    eventually(lambda: state.problem is None)
    assert len(state.index) == 1


def test_the_limit_on_watches_is_said_once_and_causes_no_rescans(state, monkeypatch, caplog):
    monkeypatch.setattr(
        module.watchfiles, "watch", watch := mock.Mock(side_effect=OSError(errno.ENOSPC, "watch limit"))
    )
    state._watch()
    assert ("watch limit" in state.notice, watch.call_count, len(caplog.records)) == (True, 1, 1)
    assert not state._changed.is_set()
