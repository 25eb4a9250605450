"""Stepping outside the overlay that protects the user's files, for one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _ThreadState(threading.local):
    uses_real_files = False


this_thread = _ThreadState()


@contextmanager
def real_files(are_used: bool = True) -> Iterator[None]:
    """Within this block, `open` and the other file functions reach the real files, and not the protecting overlay."""
    before, this_thread.uses_real_files = this_thread.uses_real_files, are_used
    try:
        yield
    finally:
        this_thread.uses_real_files = before
