"""Records the operators of the runtimes that a program imports.

It runs in any Python 3.8 or later, and imports nothing much until one of those runtimes is.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# As in settings.hpp.
FOLDER = os.environ.get("TRACELET_HOOKS_FOLDER", "")
WANTS_SHAPES = bool(os.environ.get("TRACELET_HOOKS_SHAPES"))


def _hook_pytorch() -> None:
    from . import pytorch
    pytorch.record(pytorch.SHAPES if WANTS_SHAPES else pytorch.NAMES)


def _hook_onnx_runtime() -> None:
    from . import onnx_runtime
    onnx_runtime.profile_sessions()


class _Watcher:
    """Finds no module itself, but has a hook run when one of these has been imported."""

    def __init__(self) -> None:
        self.hooks = {"torch": _hook_pytorch, "onnxruntime": _hook_onnx_runtime}

    def find_spec(self, name: str, path: Sequence[str] | None = None,
                  target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.hooks:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if spec.loader is not None and not isinstance(spec.loader, type):
                    setattr(spec.loader, "exec_module", self._with_hook(spec.loader.exec_module))
                return spec
        return None

    def _with_hook(self, execute: Callable[[ModuleType], None]) -> Callable[[ModuleType], None]:
        def execute_and_hook(module: ModuleType) -> None:
            execute(module)
            try:
                self.hooks.pop(module.__name__, lambda: None)()
            except Exception as error:  # the program must run on
                print(f"tracelet: the operators of {module.__name__} are not recorded: {error}",
                      file=sys.stderr)

        return execute_and_hook


def watch_imports() -> None:
    sys.meta_path.insert(0, _Watcher())
