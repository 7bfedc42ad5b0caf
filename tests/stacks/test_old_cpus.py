"""The roofs' kernels for CPUs that are not at hand. Under emulation their speeds mean nothing."""

import json

import pytest


@pytest.mark.parametrize(
    ("cpu", "instruction_set", "has_fma"),
    [("Nehalem", "sse2", False), ("SandyBridge", "avx", False), ("Haswell", "avx2", True)],
)
def test_each_cpu_runs_its_own_kernels(work, cpu, instruction_set, has_fma):
    emulated = ["qemu-x86_64-static", "-cpu", cpu, work.eaves]
    machine = json.loads(work.run(*emulated, "machine", "--format", "json").stdout)
    roofs = {roof["name"] for roof in machine["roofs"] if roof["per_s"] > 0}
    assert (machine["instruction_set"], "dp_fma" in roofs) == (instruction_set, has_fma)
    assert roofs >= {"dp_vector", "sp_scalar", "int_vector", "l1", "dram"}
