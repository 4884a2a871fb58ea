"""Acts on another package once the program has imported it, and never imports it first."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `typing` would slow the start of every Python that `record` runs
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def after_import(name: str, action: Callable[[], None]) -> None:
    """Calls `action` when the module has been imported, which may be now."""
    if sys.modules.get(name) is not None:
        action()
    else:
        # It stays for good: to remove it could make another thread's import skip a finder.
        sys.meta_path.insert(0, _Finder(name, action))


class _Finder:
    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name = name
        self._action = action
        self._is_searching = False  # Python calls finders under its import lock

    def find_spec(self, name: str, path: Sequence[str] | None,
                  target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        from importlib.util import find_spec
        self._is_searching = True
        try:
            spec: Any = None if name in sys.modules else find_spec(name)  # none for a reload
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return None
        spec.loader = _Loader(spec, self._action)
        return spec  # type: ignore[no-any-return]


class _Loader:
    """Stands in for a module's loader, which other modules may share, until the module runs."""

    def __init__(self, spec: Any, action: Callable[[], None]) -> None:
        self._spec = spec
        self._loader = spec.loader
        self._action = action

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._action()
