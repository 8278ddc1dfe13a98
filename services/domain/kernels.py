"""Kernels: functions that numba compiles on first use, caches on disk and runs free of the GIL.

Numba is imported only when a kernel is first compiled. A kernel may call kernels of other files, if it imports them by
name: its entry in the cache is named after all the files and constants that it depends on.
"""

import hashlib
import time
from collections.abc import Callable, Iterator
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

INTERPRETED_SECONDS = 0.5
"""A tiered kernel is compiled once it has run this long as Python: about what it takes to load numba."""
FEW_ROWS = 20_000
"""A few Python passes over this many rows take about INTERPRETED_SECONDS."""


def kernel(function: F) -> F:
    """Compiled at its first call."""
    return cast(F, Kernel(cast(FunctionType, function), 0))


def inner_kernel(function: F) -> F:
    """One that makes no array, and is called in another's loop. It does not count references to its arguments."""
    return cast(F, Kernel(cast(FunctionType, function), 0, counts_references=False))


def tiered_kernel(longest: int = FEW_ROWS) -> Callable[[F], F]:
    """Runs as Python at first, unless an array argument is longer than `longest`, so that small jobs need no compiler.

    It must give the same result either way. As Python, arithmetic on an element keeps the element's narrow type.
    """

    def decorate(function: F) -> F:
        return cast(F, Kernel(cast(FunctionType, function), longest))

    return decorate


def always_compile() -> None:
    """From now on this process runs no kernel as Python. It is for servers and simulations, which make many calls."""
    Kernel.tiered = False


def lowest_bit(mask: int) -> int:
    """The position of the lowest set bit. In a compiled kernel it is one instruction."""
    return (mask & -mask).bit_length() - 1


class Kernel:
    tiered = True

    def __init__(self, function: FunctionType, longest: int, counts_references: bool = True) -> None:
        update_wrapper(self, function)
        self._function, self._longest, self._counts_references = function, longest, counts_references
        self._seconds_left = INTERPRETED_SECONDS if longest else 0.0

    def __call__(self, *arguments: Any) -> Any:
        if not self.should_interpret(arguments):
            return self.compiled(*arguments)
        started = time.thread_time()
        with np.errstate(over="ignore"):  # hashes wrap around
            result = self.interpreted(*arguments)
        self._seconds_left -= time.thread_time() - started
        return _with_python_numbers(result)

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        import numba
        from numba.cpython.unsafe.numbers import trailing_zeros

        callees = {name: callee.compiled for name, callee in self._callees()}
        function = self._copy(callees | {"lowest_bit": trailing_zeros})
        function.__qualname__ += f"_{self.stamp}"  # numba names its cache files after this
        options: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": self._counts_references}
        return cast(Callable[..., Any], numba.njit(**options)(function))

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        return self._copy({name: callee.interpreted for name, callee in self._callees()})

    @cached_property
    def stamp(self) -> str:
        """A hash of its file, the constants and named tuples that it uses, and the stamps of the kernels it calls."""
        parts: list[object] = [_file_hash(self._function.__code__.co_filename)]
        parts += [callee.stamp for _, callee in self._callees()]
        for _, value in self._globals_used():
            parts.append(value if isinstance(value, int | float | tuple) else getattr(value, "_fields", None))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]

    def should_interpret(self, arguments: tuple[Any, ...]) -> bool:
        if self._seconds_left <= 0 or not self.tiered:
            return False
        return not any(isinstance(each, np.ndarray) and len(each) > self._longest for each in arguments)

    def _globals_used(self) -> Iterator[tuple[str, Any]]:
        known = self._function.__globals__
        return ((name, known[name]) for name in self._function.__code__.co_names if name in known)

    def _callees(self) -> Iterator[tuple[str, "Kernel"]]:
        return ((name, value) for name, value in self._globals_used() if isinstance(value, Kernel))

    def _copy(self, replaced: dict[str, Any]) -> FunctionType:
        """The function, with some of its globals replaced."""
        function = self._function
        return FunctionType(function.__code__, function.__globals__ | replaced, argdefs=function.__defaults__)


@cache
def _file_hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _with_python_numbers(result: Any) -> Any:
    """As a compiled kernel returns them."""
    if isinstance(result, tuple):
        return getattr(result, "_make", tuple)(map(_with_python_numbers, result))
    return result.item() if isinstance(result, np.generic) else result
