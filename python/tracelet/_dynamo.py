"""Teaches Dynamo, the front end of `torch.compile`, to pass over tracelet's events.

Dynamo ends its graph at any call of an extension. Its public `substitute_in_graph` cannot mend
that: it takes no function of nanobind and no span that was made earlier, and a graph break inside
a substitute's `with` block would leave the whole function uncompiled. So this uses the tables by
which Dynamo handles PyTorch's own profiler.
"""

from typing import Any

from torch._dynamo.guards import GuardBuilder
from torch._dynamo.variables import (ConstantVariable, LambdaVariable, UserDefinedClassVariable,
                                     UserDefinedObjectVariable, VariableTracker)
from torch._dynamo.variables.builder import VariableBuilder
from torch._dynamo.variables.ctx_manager import ContextWrappingVariable
from torch._dynamo.variables.misc import DebuggingVariable, GetAttrVariable

from . import _record


class SkippedSpan:
    """What a span of compiled code is to the eager code at a graph break."""

    def __enter__(self) -> "SkippedSpan":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __call__(self, function: Any) -> Any:
        return function

    def annotate(self, /, **args: object) -> None:
        pass

    def context(self) -> int:
        return 0

    def end(self) -> None:
        pass

    def _copy(self) -> "SkippedSpan":
        return self


class _SpanVariable(ContextWrappingVariable):  # type: ignore[misc]
    """What Dynamo holds in place of a span while it traces."""

    def __init__(self, target_values: Any = (), **options: Any) -> None:
        super().__init__(target_values=target_values, **options)

    def enter(self, tx: Any) -> Any:
        return self

    def exit(self, tx: Any, *args: Any) -> Any:
        return _ignore()

    def call_function(self, tx: Any, args: Any, kwargs: Any) -> Any:
        return args[0]

    def call_method(self, tx: Any, name: str, args: Any, kwargs: Any) -> Any:
        if name in ("__enter__", "_copy"):
            return self
        if name in ("__exit__", "annotate", "end"):
            return _ignore()
        if name == "context":
            return ConstantVariable.create(0)
        return super().call_method(tx, name, args, kwargs)

    def python_type(self) -> type:
        return _record.span

    def module_name(self) -> str:
        return __name__

    def fn_name(self) -> str:
        return SkippedSpan.__name__


class _SpanClassVariable(UserDefinedClassVariable):  # type: ignore[misc]
    def call_function(self, tx: Any, args: Any, kwargs: Any) -> Any:
        is_decorator = args and not issubclass(args[0].python_type(), str)
        return args[0] if is_decorator else _SpanVariable()


class _BegunSpanVariable(UserDefinedObjectVariable):  # type: ignore[misc]
    """What eager code has begun. Its end must happen, and so is left to break the graph."""

    def var_getattr(self, tx: Any, name: str) -> Any:
        return GetAttrVariable(self, name)

    # Later versions' name for it. Their own would lose the `self` of a nanobind method.
    tp_getattro_impl = var_getattr

    def call_method(self, tx: Any, name: str, args: Any, kwargs: Any) -> Any:
        if name in ("annotate", "context"):
            return _SpanVariable().call_method(tx, name, args, kwargs)
        return VariableTracker.call_method(self, tx, name, args, kwargs)


class _StepVariable(DebuggingVariable):  # type: ignore[misc]
    """A schedule must move on, so a step is put off to the graph's end, as a `print` can be."""

    def call_function(self, tx: Any, args: Any, kwargs: Any) -> Any:
        # Dynamo forgets what an inlined function has put off.
        super().call_function(tx.output.root_tx, args, kwargs)
        return _ignore()


def _ignore(*args: Any, **keywords: Any) -> Any:
    return ConstantVariable.create(None)


def _wrap_span(builder: Any, span: object) -> Any:
    builder.install_guards(GuardBuilder.TYPE_MATCH)
    return _SpanVariable(source=builder.source)


def _wrap_begun_span(builder: Any, span: object) -> Any:
    builder.install_guards(GuardBuilder.TYPE_MATCH)
    return _BegunSpanVariable(span, source=builder.source)


def _replace(function: object, variable: Any, handler: object) -> None:
    def wrap(builder: Any, value: object) -> Any:
        builder.install_guards(GuardBuilder.ID_MATCH)
        return variable(handler, source=builder.source)

    VariableBuilder._id_dispatch()[id(function)] = wrap


def register() -> None:
    for traces_numpy in (False, True):
        by_type = VariableBuilder._type_dispatch_impl(traces_numpy)
        by_type[_record.span] = by_type[SkippedSpan] = _wrap_span
        by_type[_record.AsyncSpan] = _wrap_begun_span
    for kind in (_record.span, SkippedSpan):
        _replace(kind, _SpanClassVariable, kind)
    for event in (_record.instant, _record.counter, _record.tensor):
        _replace(event, LambdaVariable, _ignore)
    _replace(_record.begin, LambdaVariable, lambda *args, **keywords: _SpanVariable())
    _replace(_record.step, _StepVariable, _record.step)
