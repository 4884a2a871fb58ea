"""`tracelet.span` as a decorator. A wrapper is of the same kind as its function."""

import functools
import inspect
from collections.abc import AsyncGenerator, Generator
from typing import Any

from . import _record


def decorate(span: _record.span, function: Any) -> Any:
    if isinstance(function, (classmethod, staticmethod)):
        return type(function)(decorate(span, function.__func__))
    if not callable(function) or inspect.isclass(function):
        raise TypeError("span() decorates a function")
    fresh = span._copy

    def plain(*args: Any, **keywords: Any) -> Any:
        with fresh():
            return function(*args, **keywords)

    async def coroutine(*args: Any, **keywords: Any) -> Any:
        with fresh():
            return await function(*args, **keywords)

    def generator(*args: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with fresh():
            return (yield from function(*args, **keywords))

    async def async_generator(*args: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with fresh():
            inner = function(*args, **keywords)
            request = inner.asend(None)
            while True:
                try:
                    item = await request
                except StopAsyncIteration:
                    return
                try:
                    request = inner.asend((yield item))
                except GeneratorExit:
                    await inner.aclose()
                    raise
                except BaseException as error:
                    request = inner.athrow(error)

    wrapper: Any = plain
    if inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isgeneratorfunction(function):
        wrapper = generator
    elif inspect.isasyncgenfunction(function):
        wrapper = async_generator
    return functools.wraps(function)(wrapper)
