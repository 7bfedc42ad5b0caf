"""LIKWID's markers for Python, served by eaves. Statuses are those of likwid-marker.h."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MOST_EVENTS = 128
_MOST_GPUS = 16
# PyDLL keeps the interpreter's lock, which is far cheaper for calls this short.
_library = ctypes.PyDLL(str(Path(__file__).resolve().parent.parent / "liblikwid.so"))


def _tag(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def markerinit() -> None:
    _library.likwid_markerInit()


def markerthreadinit() -> None:
    _library.likwid_markerThreadInit()


def markernextgroup() -> None:
    _library.likwid_markerNextGroup()


def markerclose() -> None:
    _library.likwid_markerClose()


def markerregisterregion(tag: str) -> int:
    return int(_library.likwid_markerRegisterRegion(_tag(tag)))


def markerstartregion(tag: str) -> int:
    return int(_library.likwid_markerStartRegion(_tag(tag)))


def markerstopregion(tag: str) -> int:
    return int(_library.likwid_markerStopRegion(_tag(tag)))


def markerreset(tag: str) -> int:
    return int(_library.likwid_markerResetRegion(_tag(tag)))


def markergetregion(tag: str) -> tuple[int, list[float], float, int]:
    """The number of events, their values (nan if n/a), the seconds and the calls of this thread."""
    count, events = ctypes.c_int(0), (ctypes.c_double * _MOST_EVENTS)()
    seconds, calls = ctypes.c_double(), ctypes.c_int()
    count.value = _MOST_EVENTS if _library.perfmon_getNumberOfGroups() else 0
    _library.likwid_markerGetRegion(
        _tag(tag), ctypes.byref(count), events, ctypes.byref(seconds), ctypes.byref(calls)
    )
    return count.value, list(events[: count.value]), seconds.value, calls.value


def gpumarkerinit() -> None:
    _library.nvmon_markerInit()


def gpumarkernextgroup() -> None:
    _library.nvmon_markerNextGroup()


def gpumarkerclose() -> None:
    _library.nvmon_markerClose()


def gpumarkerregisterregion(tag: str) -> int:
    return int(_library.nvmon_markerRegisterRegion(_tag(tag)))


def gpumarkerstartregion(tag: str) -> int:
    return int(_library.nvmon_markerStartRegion(_tag(tag)))


def gpumarkerstopregion(tag: str) -> int:
    return int(_library.nvmon_markerStopRegion(_tag(tag)))


def gpumarkerreset(tag: str) -> int:
    return int(_library.nvmon_markerResetRegion(_tag(tag)))


def gpumarkergetregion(tag: str) -> tuple[int, int, list[list[float]], list[float], list[int]]:
    """The numbers of GPUs and of events; then each GPU's values, seconds and calls."""
    gpus, count = ctypes.c_int(_MOST_GPUS), ctypes.c_int(_MOST_EVENTS)
    rows = [(ctypes.c_double * _MOST_EVENTS)() for _ in range(_MOST_GPUS)]
    events = (ctypes.c_void_p * _MOST_GPUS)(*map(ctypes.addressof, rows))
    seconds, calls = (ctypes.c_double * _MOST_GPUS)(), (ctypes.c_int * _MOST_GPUS)()
    _library.nvmon_markerGetRegion(
        _tag(tag), ctypes.byref(gpus), ctypes.byref(count), events, seconds, calls
    )
    filled = gpus.value if calls[0] else 0
    values = [list(row[: count.value]) for row in rows[:filled]]
    return (
        filled,
        count.value if filled else 0,
        values,
        list(seconds[:filled]),
        list(calls[:filled]),
    )


def getprocessorid() -> int:
    return int(_library.likwid_getProcessorId())


def pinprocess(cpu: int) -> int:
    return int(_library.likwid_pinProcess(cpu))


def pinthread(cpu: int) -> int:
    return int(_library.likwid_pinThread(cpu))


def profile(function: Callable[..., Any] | None = None, *, region_name: str | None = None) -> Any:
    """A decorator that makes each call a visit to a region, by default of the function's name."""
    if function is None:
        return functools.partial(profile, region_name=region_name)
    tag = _tag(region_name or function.__name__)

    @functools.wraps(function)
    def marked(*arguments: Any, **keywords: Any) -> Any:
        _library.likwid_markerStartRegion(tag)
        try:
            return function(*arguments, **keywords)
        finally:
            _library.likwid_markerStopRegion(tag)

    return marked
