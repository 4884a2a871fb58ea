"""A lock that records its waits."""

import threading

from . import _record


class Lock:
    """A `threading.Lock` that records a span of the category "lock" when it has to wait.

    The span has the lock's name, and the threads that had last taken the lock when the wait began
    and when it ended, as `holder` and `last_holder`.
    """

    __slots__ = ("_name", "_lock", "_holder", "__weakref__")

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError("Lock() takes a name, which is a str")
        self._name = name
        self._lock = threading.Lock()
        self._holder = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        own = _record.thread_id()
        if not own or not blocking or (timeout <= 0 and timeout != -1):
            is_taken = self._lock.acquire(blocking, timeout)
        else:
            is_taken = self._lock.acquire(False) or self._wait(own, timeout)
        if is_taken:
            self._holder = own
        return is_taken

    __enter__ = acquire

    def release(self) -> None:
        self._lock.release()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def __repr__(self) -> str:
        return f"<{'locked' if self.locked() else 'unlocked'} tracelet.Lock {self._name!r}>"

    def _wait(self, own: int, timeout: float) -> bool:
        known = self._other_holder(own)
        with _record.span(self._name, category="lock", **known) as waiting:
            is_taken = self._lock.acquire(True, timeout)
            # The holder may have been just about to say so.
            if not known and (late := self._other_holder(own)):
                waiting.annotate(**late)
            if is_taken and (last := self._other_holder(own)):
                waiting.annotate(last_holder=last["holder"])
        return is_taken

    def _other_holder(self, own: int) -> dict[str, int]:
        holder = self._holder
        return {} if holder in (0, own) else {"holder": holder}

    def _at_fork_reinit(self) -> None:
        """`threading.Condition` and `logging` expect this of a lock."""
        self._lock = threading.Lock()
