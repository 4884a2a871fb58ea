"""`tracelet.operators`."""

import importlib
import sys
import warnings
from typing import Any

from ._spans import TraceWarning


class operators:
    """Records PyTorch's operators from now on. As a context manager, only within the block.

    With `shapes`, each has the sizes and the types of its input tensors.
    """

    __module__ = "tracelet"

    def __init__(self, shapes: bool = False) -> None:
        # Under `tracelet record --operators`, its copy of the hooks is in place already.
        package = "tracelet_hooks" if "tracelet_hooks" in sys.modules else "tracelet._hooks"
        self._hook: Any = importlib.import_module(package + ".pytorch")
        self._before: int | None = None
        try:
            self._before = self._hook.record(self._hook.SHAPES if shapes else self._hook.NAMES)
        except RuntimeError as error:
            warnings.warn(f"PyTorch's operators are not recorded: {error}", TraceWarning, 2)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        if self._before is not None:
            self._hook.record(self._before)
