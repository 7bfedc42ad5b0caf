"""TALP's Python interface on either library, for the modules dlb and dlb_mpi."""

from __future__ import annotations

import ctypes
import os
import warnings
from ctypes import POINTER, byref, c_char, c_char_p, c_double, c_float, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

DLB_GLOBAL_REGION = DLB_MPI_REGION = DLB_IMPLICIT_REGION = c_void_p(0)
DLB_LAST_OPEN_REGION = c_void_p(1)
DLB_GLOBAL_REGION_NAME = "Global"
DLB_MONITOR_NAME_MAX = 128

_LONGEST_VALUE = 4096
_CODES = """NOUPDT NOTED SUCCESS ERR_UNKNOWN ERR_NOINIT ERR_INIT ERR_DISBLD ERR_NOSHMEM ERR_NOPROC
    ERR_PDIRTY ERR_PERM ERR_TIMEOUT ERR_NOCBK ERR_NOENT ERR_NOCOMP ERR_REQST ERR_NOMEM ERR_NOPOL
    ERR_NOTALP ERR_NOLEWI"""
_STATUSES = {f"DLB_{name}": 2 - place for place, name in enumerate(_CODES.split())}


class DLBError(Exception):
    def __init__(self, code: int, text: str) -> None:
        super().__init__(f"{text} ({code})")
        self.code = code


class DLBWarning(UserWarning):
    pass


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


_NAME = (c_char * DLB_MONITOR_NAME_MAX, "name")
_CALLS = "num_mpi_calls num_omp_parallels num_omp_tasks num_gpu_runtime_calls"
_TIMES = """elapsed_time useful_time mpi_time omp_load_imbalance_time omp_scheduling_time
    omp_serialization_time gpu_runtime_time"""
_GPU_TIMES = "gpu_useful_time gpu_communication_time gpu_inactive_time"
_EFFICIENCIES = """parallel_efficiency mpi_parallel_efficiency mpi_communication_efficiency
    mpi_load_balance mpi_load_balance_in mpi_load_balance_out omp_parallel_efficiency
    omp_load_balance omp_scheduling_efficiency omp_serialization_efficiency
    device_offload_efficiency gpu_parallel_efficiency gpu_load_balance
    gpu_communication_efficiency gpu_orchestration_efficiency"""


class dlb_monitor_t(ctypes.Structure):
    _fields_ = _fields(
        (c_char_p, "name"),
        (c_int, "num_cpus"),
        (c_float, "avg_cpus"),
        (c_int64, "cycles instructions"),
        (c_int, "num_measurements num_resets"),
        (c_int64, f"{_CALLS} start_time stop_time {_TIMES} {_GPU_TIMES}"),
        (c_void_p, "_data"),
    )


class dlb_pop_metrics_t(ctypes.Structure):
    _fields_ = _fields(
        _NAME,
        (c_int, "num_cpus num_mpi_ranks num_nodes"),
        (c_float, "avg_cpus"),
        (c_int, "num_gpus"),
        (c_double, "cycles instructions"),
        (c_int64, f"num_measurements {_CALLS} {_TIMES}"),
        (c_double, "min_mpi_normd_proc min_mpi_normd_node"),
        (c_int64, f"{_GPU_TIMES} max_gpu_useful_time max_gpu_active_time"),
        (c_float, _EFFICIENCIES),
    )


class dlb_node_metrics_t(ctypes.Structure):
    _fields_ = _fields(
        _NAME,
        (c_int, "node_id processes_per_node"),
        (c_int64, "total_useful_time total_mpi_time max_useful_time max_mpi_time"),
        (c_float, "parallel_efficiency communication_efficiency load_balance"),
    )


class dlb_node_times_t(ctypes.Structure):
    _fields_ = _fields((c_int, "pid"), (c_int64, "mpi_time useful_time"))


def _bytes(text: str | bytes | None) -> bytes | None:
    return text.encode(errors="backslashreplace") if isinstance(text, str) else text


class _Interface:
    """Each method that starts with DLB_ becomes a function of the module."""

    def __init__(self, file: str) -> None:
        folder = os.environ.get("DLB_LIB_DIR") or Path(__file__).resolve().parent.parent
        self.native = ctypes.CDLL(os.path.join(folder, file))
        self.native.DLB_Strerror.restype = c_char_p
        self.native.DLB_MonitoringRegionRegister.restype = POINTER(dlb_monitor_t)

    def call(self, name: str, *arguments: object) -> None:
        code = getattr(self.native, f"DLB_{name}")(*arguments)
        if code > 0 or code == _STATUSES["DLB_ERR_INIT"]:
            warnings.warn(self.DLB_Strerror(code), DLBWarning, stacklevel=3)
        elif code:
            raise DLBError(code, self.DLB_Strerror(code))

    def fill(self, name: str, argument: object, kind: type[ctypes.Structure]) -> Any:
        answer = kind()
        self.call(name, argument, byref(answer))
        return answer

    def listed(self, name: str, kind: Any, capacity: int, *arguments: object) -> list[Any]:
        items, count = (kind * capacity)(), c_int()
        self.call(name, *arguments, items, byref(count), capacity)
        return list(items[: count.value])

    def DLB_Strerror(self, code: int) -> str:
        return str(self.native.DLB_Strerror(code).decode())

    def DLB_Init(self, cpus: int = 0, mask: object = None, flags: str | None = None) -> None:
        self.call("Init", 0, None, _bytes(flags))

    def DLB_Finalize(self) -> None:
        self.call("Finalize")

    def DLB_SetObserverRole(self, is_observer: bool) -> None:
        self.call("SetObserverRole", bool(is_observer))

    def DLB_GetVariable(self, flag: str) -> str:
        value = ctypes.create_string_buffer(_LONGEST_VALUE)
        self.call("GetVariable", _bytes(flag), value)
        return value.value.decode()

    def DLB_GetVersion(self) -> tuple[int, ...]:
        parts = [c_int(), c_int(), c_int()]
        self.call("GetVersion", *map(byref, parts))
        return tuple(part.value for part in parts)

    def DLB_MonitoringRegionRegister(self, name: str | bytes | None) -> Any:
        return self.native.DLB_MonitoringRegionRegister(_bytes(name))

    def DLB_MonitoringRegionGetGlobal(self) -> Any:
        return self.DLB_MonitoringRegionRegister(DLB_GLOBAL_REGION_NAME)

    def DLB_MonitoringRegionStart(self, region: object) -> None:
        self.call("MonitoringRegionStart", region)

    def DLB_MonitoringRegionStop(self, region: object) -> None:
        self.call("MonitoringRegionStop", region)

    def DLB_MonitoringRegionReset(self, region: object) -> None:
        self.call("MonitoringRegionReset", region)

    def DLB_MonitoringRegionReport(self, region: object) -> None:
        self.call("MonitoringRegionReport", region)

    def DLB_MonitoringRegionsUpdate(self) -> None:
        self.call("MonitoringRegionsUpdate")

    def DLB_TALP_CollectPOPMetrics(self, region: object) -> Any:
        return self.fill("TALP_CollectPOPMetrics", region, dlb_pop_metrics_t)

    def DLB_TALP_CollectPOPNodeMetrics(self, region: object) -> Any:
        return self.fill("TALP_CollectPOPNodeMetrics", region, dlb_node_metrics_t)

    def DLB_TALP_QueryPOPNodeMetrics(self, name: str | None) -> Any:
        return self.fill("TALP_QueryPOPNodeMetrics", _bytes(name), dlb_node_metrics_t)

    def DLB_TALP_Attach(self) -> None:
        self.call("TALP_Attach")

    def DLB_TALP_Detach(self) -> None:
        self.call("TALP_Detach")

    def DLB_TALP_GetNumCPUs(self) -> int:
        cpus = c_int()
        self.call("TALP_GetNumCPUs", byref(cpus))
        return cpus.value

    def DLB_TALP_GetPidList(self, capacity: int) -> list[Any]:
        return self.listed("TALP_GetPidList", c_int, capacity)

    def DLB_TALP_GetNodeTimes(self, name: str | None, capacity: int) -> list[Any]:
        return self.listed("TALP_GetNodeTimes", dlb_node_times_t, capacity, _bytes(name))

    def DLB_TALP_GetTimes(self, pid: int) -> tuple[float, float]:
        mpi, useful = c_double(), c_double()
        self.call("TALP_GetTimes", pid, byref(mpi), byref(useful))
        return mpi.value, useful.value

    DLB_MonitoringRegionGetImplicit = DLB_MonitoringRegionGetGlobal
    DLB_MonitoringRegionGetMPIRegion = DLB_MonitoringRegionGetGlobal
    DLB_TALP_CollectNodeMetrics = DLB_TALP_CollectPOPNodeMetrics


def names_for(file: str) -> dict[str, Any]:
    """Everything that a module on that library offers."""
    interface = _Interface(file)
    functions = {name: getattr(interface, name) for name in dir(interface) if name[:4] == "DLB_"}
    shared = {name: value for name, value in globals().items() if name.lower().startswith("dlb")}
    return {**_STATUSES, **shared, **functions}
