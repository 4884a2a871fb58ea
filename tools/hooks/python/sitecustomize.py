"""Python imports this as it starts, since `tracelet record --operators` has it on PYTHONPATH."""

import os
import sys


def _start() -> None:
    import tracelet_hooks
    tracelet_hooks.watch_imports()

    # The user may have a module of this name too, further on in the path.
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


_start()
