"""Connects the recorder to PyTorch's library, and marks its steps."""

from __future__ import annotations

import ctypes
import functools
import re
import sys
import weakref
from typing import Any

import torch

from . import program

OFF, NAMES, SHAPES = range(3)
# The versions that agree with torch/interface.hpp.
OLDEST, NEWEST = (2, 5), (2, 14)
_FUNCTIONS = ["_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE", "_ZN2at14removeCallbackEm",
              "_ZNK2at14RecordFunction4nameEv"]

_level = OFF


class _Steps:
    """A profiler's step ends one. Until that is seen, the step of the first optimizer does."""

    def __init__(self) -> None:
        self.optimizer: weakref.ref[Any] | None = None
        self.has_profiler = False

    def after_optimizer(self, optimizer: Any, *_: Any) -> None:
        if torch.compiler.is_compiling() or self.has_profiler or _level == OFF:
            return
        if self.optimizer is None or self.optimizer() is None:
            self.optimizer = weakref.ref(optimizer)
        if self.optimizer() is optimizer:
            program.library.tracelet_hooks_step()

    def after_profiler(self) -> None:
        # The optimizer has ended the first one already.
        if _level != OFF and (self.has_profiler or self.optimizer is None):
            program.library.tracelet_hooks_step()
        self.has_profiler = True


def _mark_steps() -> None:
    """In Python, since a schedule must move on while the callbacks are removed."""
    steps = _Steps()
    sys.modules["torch.optim.optimizer"].register_optimizer_step_post_hook(steps.after_optimizer)
    step = torch.profiler.profile.step

    @functools.wraps(step)
    def step_and_mark(profiler: Any) -> None:
        step(profiler)
        steps.after_profiler()

    torch.profiler.profile.step = step_and_mark


@functools.lru_cache(None)
def _connect() -> None:
    version = tuple(int(number) for number in re.findall(r"\d+", torch.__version__)[:2])
    if not OLDEST <= version <= NEWEST:
        raise RuntimeError("this tracelet knows PyTorch %d.%d to %d.%d, and this is %s"
                           % (*OLDEST, *NEWEST, torch.__version__))
    own = ctypes.CDLL(torch._C.__file__)
    if not all(hasattr(own, name) for name in _FUNCTIONS):
        raise RuntimeError(f"PyTorch {torch.__version__} was built without its callbacks")
    program.library.tracelet_torch_connect((ctypes.c_void_p * len(_FUNCTIONS))(
        *(ctypes.cast(own[name], ctypes.c_void_p) for name in _FUNCTIONS)))
    _mark_steps()
    # The trace is closed after PyTorch's library has gone.
    program.before_end.append(functools.partial(program.library.tracelet_torch_record, OFF))
    program.report_found(f"PyTorch {torch.__version__}")


@functools.lru_cache(None)
def _learn_shapes() -> None:
    program.library.tracelet_torch_record(OFF)
    known = torch.empty(3, 5, 7, dtype=torch.float32, device="cpu")
    learn = program.library.tracelet_torch_learn_shapes
    learn.restype = ctypes.c_bool
    if not learn(ctypes.c_void_p(known._cdata),
                 ctypes.CFUNCTYPE(None)(lambda: known.is_same_size(known))):
        print(f"tracelet: the shapes of PyTorch {torch.__version__} are not recorded: this "
              "tracelet does not know their layout", file=sys.stderr)


def record(level: int) -> int:
    """Returns the level before. Raises RuntimeError for a PyTorch that is not known."""
    global _level
    _connect()
    if level == SHAPES:
        _learn_shapes()
    before, _level = _level, level
    program.library.tracelet_torch_record(level)
    return before
