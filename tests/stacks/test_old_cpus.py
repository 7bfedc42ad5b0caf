"""The roofs' kernels and the events of CPUs that are not at hand. Speeds mean nothing here."""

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


INTEL, AMD = "Skylake-Server,family=6", "EPYC-Milan,family="


@pytest.mark.parametrize(
    ("cpu", "title", "event", "code"),
    [
        (f"{INTEL},model=63", "Haswell", "PAPI_DP_OPS", "no code"),
        (f"{INTEL},model=207", "EmeraldRapids", "INST_RETIRED:NOP", "config 0x2c0,"),
        (f"{INTEL},model=173", "GraniteRapids", "L2_LINES_IN_ALL", "config 0x1f25,"),
        (f"{INTEL},model=175", "SierraForrest", "PAPI_DP_OPS", "config 0x1c8,"),
        (f"{AMD}25,model=97", "(Zen4)", "RETIRED_OPS", "config 0xc1,"),
        (f"{AMD}25,model=144", "MI300", "PAPI_FP_OPS", "config 0x1f03,"),
        (f"{AMD}25,model=160", "Zen4c", "PAPI_FP_OPS", "config 0x1f03,"),
        (f"{AMD}26,model=2", "Zen5", "PAPI_FP_OPS", "config 0xf03,"),
    ],
)
def test_each_cpu_has_its_own_events(work, cpu, title, event, code):
    perfctr = ["qemu-x86_64-static", "-cpu", cpu, work.eaves, "perfctr"]
    assert title in work.run(*perfctr, "-i").stdout
    assert code in work.run(*perfctr, "-H", "-g", event).stdout
