"""Named regions for the eaves profiler.

    with eaves.region("solve"):
        ...

    @eaves.region("assemble")
    def assemble(): ...

It calls the runtime that `eaves run` preloads. Anywhere else it does nothing, and needs no library.
"""

from __future__ import annotations

import ctypes
import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

__all__ = ["Region", "is_profiling", "region"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_COUNTS = ("calls", "threads")
_FIGURES = """elapsed_s useful_s mpi_s omp_imbalance_s omp_scheduling_s omp_serial_s
    idle_during_mpi_s parallel mpi_parallel omp_parallel omp_load_balance omp_scheduling
    omp_serialization"""


class _Metrics(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_int64) for name in _COUNTS),
        *((name, ctypes.c_double) for name in _FIGURES.split()),
    )


def _bind(name: str, result: type, *parameters: type) -> Callable[..., Any]:
    # PyDLL keeps the interpreter's lock, which is far cheaper for calls this short.
    function = getattr(ctypes.PyDLL(None), name, None)
    if function is None:
        return lambda *_: 0
    function.restype, function.argtypes = result, parameters
    return cast("Callable[..., Any]", function)


_is_profiling = _bind("eaves_is_profiling", ctypes.c_int)
_get = _bind("eaves_region_get", ctypes.c_void_p, ctypes.c_char_p)
_enter = _bind("eaves_region_enter", ctypes.c_int, ctypes.c_void_p)
_leave = _bind("eaves_region_leave", ctypes.c_int, ctypes.c_void_p)
_reset = _bind("eaves_region_reset", ctypes.c_int, ctypes.c_void_p)
_query = _bind("eaves_region_query", ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)


def is_profiling() -> bool:
    """Whether this process is being measured."""
    return bool(_is_profiling())


class Region:
    """A context manager and a decorator. The methods return the status codes of eaves.h."""

    def __init__(self, name: str | bytes) -> None:
        self.name = name
        self._handle = _get(
            name.encode(errors="backslashreplace") if isinstance(name, str) else name
        )

    def begin(self) -> int:
        return int(_enter(self._handle))

    def end(self) -> int:
        return int(_leave(self._handle))

    def reset(self) -> int:
        return int(_reset(self._handle))

    def metrics(self) -> dict[str, float | None] | None:
        """This process's figures, named as in eaves.h; None if the region is not measured."""
        found = _Metrics(ctypes.sizeof(_Metrics))
        if not is_profiling() or _query(self._handle, ctypes.byref(found)):
            return None
        values = {name: getattr(found, name) for name in (*_COUNTS, *_FIGURES.split())}
        return {name: None if math.isnan(value) else value for name, value in values.items()}

    def __enter__(self) -> Region:
        _enter(self._handle)
        return self

    def __exit__(self, *exception: object) -> None:
        _leave(self._handle)

    def __call__(self, function: _Function) -> _Function:
        """A generator's or coroutine's region is open from its start to its end."""

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generator(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return (yield from function(*arguments, **keywords))

        async def coroutine(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        wrapper = generator if inspect.isgeneratorfunction(function) else plain
        chosen = coroutine if inspect.iscoroutinefunction(function) else wrapper
        return cast("_Function", functools.wraps(function)(chosen))


@overload
def region(name: str | bytes) -> Region: ...
@overload
def region(name: _Function) -> _Function: ...
def region(name: str | bytes | Callable[..., Any]) -> Any:
    """The region of that name. As a bare decorator, it takes the function's own name."""
    return Region(name.__qualname__)(name) if callable(name) else Region(name)
