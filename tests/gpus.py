"""What the tests of GPUs share."""

import os
from pathlib import Path

from harness import ROOT

BUILD = Path(os.environ.get("EAVES_BUILD", ROOT / "build"))
POCL = {
    "OCL_ICD_VENDORS": "pocl.icd",
    "POCL_DEVICES": "pthread pthread",
    "POCL_MAX_PTHREAD_COUNT": "2",
}


def as_driver(work, library):
    """Makes a library stand for NVIDIA's driver and for CUPTI."""
    driver = library.with_name("libcuda.so.1")
    if not driver.exists():
        driver.symlink_to(library)
    work.environment |= {"EAVES_CUPTI": str(driver), "LD_LIBRARY_PATH": str(driver.parent)}
    return driver


def union(intervals, low=0, high=2**63):
    """The length that any of them covers, between two moments."""
    length = 0
    for start, end in sorted(intervals):
        length += max(min(end, high) - max(start, low), 0)
        low = max(low, end)
    return length


def own_commands(work):
    """What opencl.c printed: its region's length, and each command's name, device and interval."""
    elapsed, commands = 0, []
    for path in work.folder.glob("commands-*"):
        first, *lines = path.read_text().splitlines()
        elapsed = max(elapsed, float(first))
        rows = map(str.split, lines)
        commands += [(n, int(d), (int(a) / 1e9, int(b) / 1e9)) for n, d, a, b in rows]
    return elapsed, commands


def device_tree(elapsed, commands):
    devices = {device for _, device, _ in commands}
    kernels = [c for c in commands if not c[0].startswith("to_")]
    computing = [union(span for _, d, span in kernels if d == device) for device in devices]
    active = [union(span for _, d, span in commands if d == device) for device in devices]
    return {
        "gpu_parallel": sum(computing) / len(devices) / elapsed,
        "gpu_load_balance": sum(computing) / len(devices) / max(computing),
        "gpu_communication": max(computing) / max(active),
        "gpu_orchestration": max(active) / elapsed,
    }
