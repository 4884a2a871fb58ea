"""The life of a process that records: its threads' names, its workers and its end."""

import atexit
import gc
import os
import sys
import threading
from types import FrameType
from typing import Any

from . import _record
from ._hooks.after_import import after_import

_has_recorded = False
_worker_pid = 0


def install() -> None:
    _record.connect(_may_suspend, _decorate, _begin_thread)
    atexit.register(_at_exit)
    gc.callbacks.append(_record.on_collection)
    # Only a tracer that is in use at the fork gives the child a file name of its own.
    os.register_at_fork(before=_record.recording, after_in_child=_after_fork)
    after_import("torch._dynamo", _prepare_dynamo)


def name_threads() -> None:
    """A thread may have been renamed since its first event."""
    for thread in threading.enumerate() if _has_recorded else []:
        if thread.native_id is not None:
            _record.name_other_thread(thread.native_id, thread.name)


# These two import what they need only at their first use, to keep `import tracelet` quick.

def _may_suspend(frame: FrameType) -> bool:
    from . import _suspension
    _record.connect(_suspension.may_suspend, _decorate, _begin_thread)
    return _suspension.may_suspend(frame)


def _decorate(span: _record.span, function: Any) -> Any:
    from . import _decorator
    return _decorator.decorate(span, function)


def _prepare_dynamo() -> None:
    try:
        from . import _dynamo
        _dynamo.register()
    except Exception as error:  # another version's tables must not fail the program's import
        import warnings
        warnings.warn(f"tracelet does not know this version of torch.compile ({error!r}), so an "
                      "event in compiled code will break the graph", RuntimeWarning)


def _begin_thread() -> bool:
    """Returns False if it must be called again at the next event."""
    global _has_recorded
    _has_recorded = True
    _record.name_thread(threading.current_thread().name)
    process = sys.modules.get("multiprocessing.process")
    # A spawned worker imports the main module before it is set up as one.
    if process is not None and getattr(process.current_process(), "_inheriting", False):
        _record.become_worker(0)
        return False
    _prepare_worker()
    return True


def _after_fork() -> None:
    _record.after_fork()
    # A worker may record only from C++, and so never come to `_begin_thread`.
    if util := sys.modules.get("multiprocessing.util"):
        util.register_after_fork(_record,
                                 lambda _: _prepare_worker() if _record.recording() else None)


def _prepare_worker() -> None:
    """A worker of `multiprocessing` leaves by `os._exit`, or is ended by its pool's SIGTERM."""
    global _worker_pid
    process = sys.modules.get("multiprocessing.process")
    if process is None or process.parent_process() is None or _worker_pid == os.getpid():
        return
    from multiprocessing import util
    _worker_pid = os.getpid()
    _record.become_worker(process.parent_process().pid)
    util.Finalize(None, _write_now, exitpriority=-sys.maxsize)


def _write_now() -> None:
    name_threads()
    try:
        _record.shutdown()
    except OSError:
        pass  # the tracer has said why


def _at_exit() -> None:
    if _record.on_collection in gc.callbacks:  # the interpreter's last collections are no news
        gc.callbacks.remove(_record.on_collection)
    if _has_recorded:
        name_threads()
        _record.say_other_traces()
    # Python then kills itself with SIGINT, so the tracer's own hook would never run.
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        _write_now()
