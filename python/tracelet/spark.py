"""The traces of a fleet as a Spark DataFrame.

The driver and every executor need this package and pyarrow, and must see the files at the same
paths.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow
from pyspark.sql.pandas.types import from_arrow_schema

from . import _read, _spans
from ._spans import Columns, Options, Path, TraceError

__all__ = ["spans"]

_MOST_COLUMNS = 1000
_MOST_WARNINGS = 20


class _Survey(NamedTuple):
    """What reading one trace has shown."""

    columns: Columns
    notes: list[str]
    error: str | None = None


def spans(session: Any, paths: Path | Iterable[Path], *,
          arguments: Mapping[str, type] | None = None, skip_bad: bool = False,
          **selection: Any) -> Any:
    """`tracelet.spans` as a DataFrame of this SparkSession, with one schema for all files.

    A first job reads every file, to find the arguments and the bad files. `arguments` saves that
    job, unless `skip_bad` is set. With `skip_bad`, a file that cannot be read is left out with a
    warning, and the frame's attribute `skipped_files` maps its path to the reason.
    """
    options = _spans.options_of(**selection)
    _read.Table(options)  # a bad option is better refused here than on each executor
    traces, notes, _ = _read.find_traces([os.path.abspath(p) for p in _spans.path_list(paths)])
    columns = _spans.columns_of(arguments)
    skipped: dict[str, str] = {}
    if columns is None or skip_bad:
        keys = _spans.keys_of(columns)
        surveys = _spread(session, traces).map(lambda t: _survey(t, options, keys)).collect()
        skipped = {os.fsdecode(t[0]): s.error for t, s in zip(traces, surveys) if s.error}
        if skipped and not skip_bad:
            raise TraceError(next(iter(skipped.values())))
        traces = [trace for trace, survey in zip(traces, surveys) if not survey.error]
        notes += [*skipped.values(), *(note for survey in surveys for note in survey.notes)]
        columns = _united(surveys) if columns is None else columns
    if len(notes) > _MOST_WARNINGS:
        notes[_MOST_WARNINGS:] = [f"and {len(notes) - _MOST_WARNINGS} more notes"]
    _spans.warn(notes + [f"files that could not be read, left out: {len(skipped)}"] * bool(skipped))
    frame = _frame(session, traces, options, columns)
    frame.skipped_files = skipped
    return frame


def _spread(session: Any, items: list[Any]) -> Any:
    """Enough tasks to even out the files' sizes, and few enough that starting them costs little."""
    context = session.sparkContext
    return context.parallelize(items, max(min(len(items), 4 * context.defaultParallelism), 1))


def _survey(parts: list[bytes], options: Options, keys: list[bytes] | None) -> _Survey:
    table = _read.Table(options)
    try:
        notes = table.add(parts, keys)
    except TraceError as error:
        return _Survey([], [], str(error))
    return _Survey(table.arguments(), notes)


def _united(surveys: list[_Survey]) -> Columns:
    types: dict[bytes, int] = {}
    for survey in surveys:
        for key, kind in survey.columns:
            types[key] = _read.widened(types.get(key, 0), kind)
    if len(types) >= _MOST_COLUMNS:
        raise TraceError(f"the spans have {_MOST_COLUMNS} or more arguments' keys; "
                         "choose some with `arguments`")
    return list(types.items())


def _frame(session: Any, traces: list[list[bytes]], options: Options, columns: Columns) -> Any:
    def batches_of(table: _read.Table) -> Any:
        return pyarrow.RecordBatchReader.from_stream(_spans.Spans(table, columns, False, True))

    def read(tasks: Iterable[Any]) -> Iterator[Any]:
        for task in tasks:
            for parts in task.column(0).to_pylist():
                table = _read.Table(options)
                table.add(parts, _spans.keys_of(columns))
                yield from batches_of(table)

    files = session.createDataFrame(_spread(session, [(t,) for t in traces]), "parts array<binary>")
    return files.mapInArrow(read, from_arrow_schema(batches_of(_read.Table(options)).schema))
