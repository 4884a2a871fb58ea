"""Tells whether a `with` block can be left open while other code runs on its thread."""

import dis
import functools
import inspect
from types import CodeType, FrameType

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_ENTERS = ("__enter__", "enter_context")


def may_suspend(frame: FrameType) -> bool:
    """`frame` is entering a span, for itself or for a context manager that it implements."""
    while frame.f_back is not None and _is_entering_for(frame, frame.f_back):
        frame = frame.f_back
    return bool(frame.f_code.co_flags & _SUSPENDS) and _block_suspends(frame.f_code, frame.f_lasti)


def _is_entering_for(frame: FrameType, caller: FrameType) -> bool:
    is_context_generator = (caller.f_code.co_name == "__enter__"
                            and caller.f_globals.get("__name__") == "contextlib")
    return frame.f_code.co_name in _ENTERS or is_context_generator


@functools.lru_cache(maxsize=4096)
def _block_suspends(code: CodeType, offset: int) -> bool:
    """Where it cannot tell, the answer is yes, since an async span is never wrong."""
    bytecode = dis.Bytecode(code)
    instructions = list(bytecode)
    entries = getattr(bytecode, "exception_entries", [])

    def handler_at(at: int) -> int | None:
        return next((int(e.target) for e in entries if e.start <= at < e.end), None)

    # An instruction is inside the block if an exception there would come to the block's handler.
    start = _block_start(instructions, offset)
    own = None if start is None else handler_at(start)
    if own is None:
        return True

    def is_inside(at: int | None) -> bool:
        seen = set()
        while at is not None and at != own and at not in seen:
            seen.add(at)
            at = handler_at(at)
        return at == own

    return any(is_inside(one.offset) for one in instructions if one.opname == "YIELD_VALUE")


def _block_start(instructions: list[dis.Instruction], offset: int) -> int | None:
    """The offset of the `with` block that the instruction at `offset` enters, if it does."""
    for before, entering, first in zip(instructions, instructions[1:], instructions[2:]):
        if entering.offset <= offset < first.offset:
            # From Python 3.14 on, `__enter__` is loaded, and then called like any function.
            is_loaded = before.opname == "LOAD_SPECIAL" and before.argrepr == "__enter__"
            return first.offset if is_loaded or entering.opname == "BEFORE_WITH" else None
    return None
