"""`tracelet.span` as a decorator. A wrapper is of the same kind as its function."""

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Generator
from typing import Any

from . import _record

_AWAITABLE = inspect.CO_ITERABLE_COROUTINE


@functools.lru_cache(maxsize=4096)
def _own_copy(wrapper: types.CodeType, function: types.CodeType) -> types.CodeType:
    """`torch.compile` keeps its graphs with the code object, and gives up after eight of them."""
    return wrapper.replace()


def decorate(span: _record.span, function: Any) -> Any:
    if isinstance(function, (classmethod, staticmethod)):
        return type(function)(decorate(span, function.__func__))
    if not callable(function) or inspect.isclass(function):
        raise TypeError("span() decorates a function")

    def plain(*args: Any, **keywords: Any) -> Any:
        with span._copy():
            return function(*args, **keywords)

    async def coroutine(*args: Any, **keywords: Any) -> Any:
        with span._copy():
            return await function(*args, **keywords)

    def generator(*args: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with span._copy():
            return (yield from function(*args, **keywords))

    async def async_generator(*args: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with span._copy():
            inner = function(*args, **keywords)
            # The event loop must close only the wrapper, which then closes this.
            hooks = sys.get_asyncgen_hooks()
            sys.set_asyncgen_hooks(None, None)
            request = inner.asend(None)
            sys.set_asyncgen_hooks(*hooks)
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

    if isinstance(code := getattr(function, "__code__", None), types.CodeType):
        plain.__code__ = _own_copy(plain.__code__, code)
    wrapper: Any = plain
    if inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isgeneratorfunction(function):
        is_awaitable = getattr(function, "__code__", generator.__code__).co_flags & _AWAITABLE
        wrapper = types.coroutine(generator) if is_awaitable else generator
    elif inspect.isasyncgenfunction(function):
        wrapper = async_generator
    return functools.wraps(function)(wrapper)
