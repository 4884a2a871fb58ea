"""The recorder's library, and the life of the program that it records: its threads and workers."""

from __future__ import annotations

import atexit
import ctypes
import multiprocessing.process
import multiprocessing.util
import os
import sys
import threading
from typing import Any, Callable

_PATH = os.path.join(os.path.dirname(__file__), "libtracelet-operators.so")
# Global, so that C++ and the package `tracelet` share its trace.
library = ctypes.CDLL(_PATH, ctypes.RTLD_GLOBAL)
# The same, for calls that are too short to let another thread have the GIL.
quickly = ctypes.PyDLL(_PATH)

# What must run while the runtimes are still there.
before_end: list[Callable[[], None]] = []


def _text(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def report_found(runtime: str) -> None:
    library.tracelet_hooks_found(_text(runtime))


def _name_own_thread(thread: threading.Thread) -> None:
    quickly.tracelet_hooks_name_thread(0, _text(thread.name))


def _name_threads() -> None:
    for thread in threading.enumerate():
        quickly.tracelet_hooks_name_thread(getattr(thread, "native_id", 0) or -1,
                                           _text(thread.name))
    _name_own_thread(threading.current_thread())
    os.register_at_fork(after_in_child=lambda: _name_own_thread(threading.current_thread()))
    start = getattr(threading.Thread, "_bootstrap_inner")

    def start_named(thread: threading.Thread) -> None:
        _name_own_thread(thread)
        start(thread)

    setattr(threading.Thread, "_bootstrap_inner", start_named)


def _end(writes_now: bool) -> None:
    for call in before_end:
        call()
    if writes_now:
        library.tracelet_hooks_shutdown()


def _watch_workers() -> None:
    """A worker of `multiprocessing` leaves by `os._exit`, or is ended by its pool's SIGTERM."""
    if multiprocessing.parent_process() is not None:  # it imported the runtime only once it ran
        library.tracelet_hooks_become_worker()
        multiprocessing.util.Finalize(None, _end, (True,), exitpriority=-sys.maxsize)
    start = getattr(multiprocessing.process.BaseProcess, "_bootstrap")

    def start_recorded(*args: Any, **keywords: Any) -> Any:
        library.tracelet_hooks_become_worker()
        try:
            return start(*args, **keywords)
        finally:
            _end(True)

    setattr(multiprocessing.process.BaseProcess, "_bootstrap", start_recorded)


def _at_exit() -> None:
    # After Ctrl-C Python kills itself with SIGINT, so the tracer's own hook would never run.
    _end(isinstance(getattr(sys, "last_value", None), KeyboardInterrupt))


_name_threads()
_watch_workers()
atexit.register(_at_exit)
