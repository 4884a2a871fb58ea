"""Records the operators of the runtimes that a program imports.

`tracelet record --operators` loads a copy of this package, as `tracelet_hooks`, into any Python
from 3.8 on. So it uses nothing else of `tracelet`, and imports little until a runtime is imported.
"""

import os
import sys

from .after_import import after_import

# As in tools/hooks/settings.hpp.
FOLDER = os.environ.get("TRACELET_HOOKS_FOLDER", "")
WANTS_SHAPES = bool(os.environ.get("TRACELET_HOOKS_SHAPES"))


def _hook(runtime: str) -> None:
    try:
        if runtime == "torch":
            from . import pytorch
            pytorch.record(pytorch.SHAPES if WANTS_SHAPES else pytorch.NAMES)
        else:
            from . import onnx_runtime
            onnx_runtime.profile_sessions()
    except Exception as error:  # the program must run on
        print(f"tracelet: the operators of {runtime} are not recorded: {error}", file=sys.stderr)


def watch_imports() -> None:
    after_import("torch", lambda: _hook("torch"))
    after_import("onnxruntime", lambda: _hook("onnxruntime"))
