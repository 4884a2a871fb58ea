"""Switches each session's own profiler on, and leaves its file where `record` collects it."""

from __future__ import annotations

import ctypes
import functools
import os
import shutil
import weakref
from typing import Any, Callable

import onnxruntime

from . import FOLDER, program

_PREFIX = os.path.join(FOLDER, ".onnxruntime-")  # as in settings.hpp


class _Span(ctypes.Structure):
    _fields_ = [("words", ctypes.c_uint64 * 2)]


_begin, _end = program.quickly.tracelet_hooks_begin_call, program.quickly.tracelet_hooks_end_call
_begin.argtypes, _begin.restype = [ctypes.c_char_p, ctypes.c_int64], _Span


class _Profile:
    """That of one session. If the program asked for it too, it gets its file as it would have."""

    def __init__(self, is_programs: bool) -> None:
        self.number = int.from_bytes(os.urandom(6), "big")
        self.is_programs = is_programs
        self.pid = os.getpid()
        self.native: Any = None

    def collect(self) -> str:
        native, self.native = self.native, None
        _open.discard(self)
        if native is None or os.getpid() != self.pid:  # a forked child shares its parent's file
            return ""
        name = f"{_PREFIX}{self.number}-{native.get_profiling_start_time_ns}"
        path: str = native.end_profiling()
        try:
            if self.is_programs:
                shutil.copyfile(path, name)
            else:
                os.rename(path, name)
        except OSError:
            pass  # `record` says which calls have no nodes
        return path


_open: set[_Profile] = set()


def _create(create: Callable[..., None], session: Any, *args: Any, **keywords: Any) -> None:
    options = session._sess_options = session._sess_options or onnxruntime.SessionOptions()
    given = options.enable_profiling, options.profile_file_prefix
    profile = _Profile(given[0] and not given[1].startswith(_PREFIX))
    if not profile.is_programs:
        options.enable_profiling, options.profile_file_prefix = True, f"{_PREFIX}{profile.number}"
    span = _begin(b"InferenceSession", profile.number)
    try:
        create(session, *args, **keywords)
    finally:
        _end(span)
        options.enable_profiling, options.profile_file_prefix = given
    profile.native = session._sess
    _open.add(profile)
    if hasattr(session, "_tracelet_profile"):  # `set_providers` makes it anew
        session._tracelet_profile.collect()
    session._tracelet_profile = profile
    weakref.finalize(session, profile.collect)


def _run(run: Callable[..., Any], session: Any, *args: Any, **keywords: Any) -> Any:
    span = _begin(b"InferenceSession.run", session._tracelet_profile.number)
    try:
        return run(session, *args, **keywords)
    finally:
        _end(span)
        program.quickly.tracelet_hooks_step()


def _run_async(run: Callable[..., Any], session: Any, output_names: Any, input_feed: Any,
               callback: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    span = _begin(b"InferenceSession.run_async", session._tracelet_profile.number)

    def end_and_call(*results: Any) -> Any:
        _end(span)
        program.quickly.tracelet_hooks_step()
        return callback(*results)

    try:
        return run(session, output_names, input_feed, end_and_call, *args, **keywords)
    except BaseException:
        _end(span)
        raise


def _end_profiling(_: Callable[..., str], session: Any) -> str:
    profile: _Profile = session._tracelet_profile
    return profile.collect() if profile.is_programs else ""


def _wrap(name: str, around: Callable[..., Any]) -> None:
    method = getattr(onnxruntime.InferenceSession, name)

    @functools.wraps(method)
    def wrapped(*args: Any, **keywords: Any) -> Any:
        return around(method, *args, **keywords)

    setattr(onnxruntime.InferenceSession, name, wrapped)


def _collect_all() -> None:
    for profile in list(_open):
        profile.collect()


def profile_sessions() -> None:
    _wrap("_create_inference_session", _create)
    _wrap("end_profiling", _end_profiling)
    for name in dir(onnxruntime.InferenceSession):
        if name == "run_async":
            _wrap(name, _run_async)
        elif name == "run" or name.startswith("run_"):
            _wrap(name, _run)
    program.before_end.append(_collect_all)
    program.report_found(f"ONNX Runtime {onnxruntime.__version__}")
