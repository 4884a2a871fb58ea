"""Records Python and C++ in one trace, and reads traces into data frames.

    with tracelet.span("decode", tokens=8):
        ...

    spans = tracelet.spans("trace.json")  # for pandas, Polars, DuckDB and pyarrow
"""

import os

from . import _record, _support
from ._lock import Lock
from ._operators import operators
from ._record import (AsyncSpan, begin, clear, counter, instant, recording, set_filter,
                      set_metadata, set_schedule, span, start, step, stop, tensor)
from ._spans import Path, Spans, TraceError, TraceWarning, spans

__all__ = [
    "AsyncSpan", "Lock", "Spans", "TraceError", "TraceWarning", "begin", "clear", "counter", "dump",
    "get_include", "instant", "operators", "recording", "set_filter", "set_metadata", "set_output",
    "set_schedule", "shutdown", "span", "spans", "start", "step", "stop", "tensor",
]
__version__ = _record.version

_support.install()


def set_output(pattern: Path) -> None:
    """Says where the trace goes, unless TRACELET_OUTPUT does."""
    _record.set_output(os.fsencode(pattern))


def dump(path: Path = "") -> str:
    """Writes the trace so far, to `path` or else to the output's next file. Returns its path."""
    _support.name_threads()
    return os.fsdecode(_record.dump(os.fsencode(path)))


def shutdown() -> str:
    """Stops for good and writes the final trace, which otherwise happens at exit.

    Returns its path, which is empty if there was nothing to write.
    """
    _support.name_threads()
    return os.fsdecode(_record.shutdown())


def get_include() -> str:
    """The folder of the headers, for a C++ extension that is to share the trace."""
    return os.path.join(os.path.dirname(__file__), "include")
