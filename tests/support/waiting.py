"""Polling for a condition."""

import time


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"condition not met in {timeout_seconds} s"
        time.sleep(0.01)
