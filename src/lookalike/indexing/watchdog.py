"""Ends a worker of ours that spends too long on one file. It runs outside Python, so no decoder can block it."""

import faulthandler
import time

LAST_WORDS = "Timeout ("  # how what it prints begins
_SLACK_SECONDS = 0.5  # setting it takes a tenth of a small picture's time, so it is not set anew for each

_is_on = False
_deadline = 0.0


def turn_on() -> None:
    """For this process, which must be one that may be ended."""
    global _is_on
    _is_on = True
    faulthandler.enable()


def allow(seconds: float) -> None:
    """For the next step."""
    global _deadline
    if _is_on and not 0 <= _deadline - (now := time.monotonic()) - seconds <= 2 * _SLACK_SECONDS:
        _deadline = now + seconds + _SLACK_SECONDS
        faulthandler.dump_traceback_later(seconds + _SLACK_SECONDS, exit=True)


def rest() -> None:
    global _deadline
    if _is_on:
        _deadline = 0
        faulthandler.cancel_dump_traceback_later()
