"""Reads traces as an Arrow stream."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from . import _read

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Columns: TypeAlias = list[tuple[bytes, int]]  # arguments' keys and types
Options: TypeAlias = dict[str, list[str]]  # as the command takes them

_TYPES = {bool: 1, int: 2, float: 3, str: 4}  # as `argument_columns::type`


class TraceError(Exception):
    """A trace could not be read. The message is the command's."""

    __module__ = "tracelet"


class TraceWarning(UserWarning):
    """What the command would print as a note, such as that events were dropped."""

    __module__ = "tracelet"


class Spans:
    """The rows of `tracelet.spans`. They can be read any number of times."""

    def __init__(self, table: "_read.Table", columns: Columns, has_others: bool,
                 has_sources: bool) -> None:
        self._table = table
        self._layout = columns, has_others, has_sources

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.stream(*self._layout)


def spans(
    paths: Path | Iterable[Path],
    *,
    name: str | Iterable[str] = (),
    category: str | Iterable[str] = (),
    from_: str | None = None,
    to: str | None = None,
    last: str | None = None,
    skip_steps: int = 0,
    where: str | Iterable[str] = (),
    arguments: Mapping[str, type] | None = None,
) -> Spans:
    """A row for each span, with the columns of `tracelet convert --flatten`.

    If a program did not write its output, its journal is read in that place.

    Given a folder or a list, it adds the columns `file` and `rank`. The options select spans as the
    command's do, with times such as "1.5s". `arguments` gives the only arguments to read, and their
    types, such as `{"rows": int}`.
    """
    from . import _read
    table = _read.Table(options_of(name, category, from_, to, last, skip_steps, where))
    columns = columns_of(arguments)
    traces, notes, _open_archives = _read.find_traces(path_list(paths))
    for parts in traces:
        notes += table.add(parts, keys_of(columns))
    warn(notes)
    has_sources = (not isinstance(paths, (str, bytes, os.PathLike)) or os.path.isdir(paths)
                   or len(traces) > 1)
    if columns is not None:
        return Spans(table, columns, False, has_sources)
    return Spans(table, table.arguments(), table.has_other_arguments(), has_sources)


def path_list(paths: Path | Iterable[Path]) -> list[bytes]:
    given = [paths] if isinstance(paths, (str, bytes, os.PathLike)) else list(paths)
    if not given:
        raise ValueError("no trace is given")
    encoded = [os.fsencode(path) for path in given]
    if any(b"\0" in path for path in encoded):
        raise ValueError("embedded null byte")
    return encoded


def options_of(name: str | Iterable[str] = (), category: str | Iterable[str] = (),
               from_: str | None = None, to: str | None = None, last: str | None = None,
               skip_steps: int = 0, where: str | Iterable[str] = ()) -> Options:
    lists = {"--name": name, "--category": category, "--where": where}
    values = {"--from": from_, "--to": to, "--last": last, "--skip-steps": skip_steps}
    return ({flag: [given] if isinstance(given, str) else list(given)
             for flag, given in lists.items()}
            | {flag: [str(given)] for flag, given in values.items() if given is not None})


def columns_of(arguments: Mapping[str, type] | None) -> Columns | None:
    if arguments is None:
        return None
    if not set(arguments.values()) <= set(_TYPES):
        raise TypeError("the type of an argument is bool, int, float or str")
    return [(key.encode(), _TYPES[kind]) for key, kind in arguments.items()]


def keys_of(columns: Columns | None) -> list[bytes] | None:
    return None if columns is None else [key for key, _ in columns]


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, TraceWarning, stacklevel=3)
