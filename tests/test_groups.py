"""The shipped groups on each family of CPUs, and groups that were written for LIKWID.

The CPU's counters and the units in sysfs are doubles: each event is really a clock."""

import os
import re

import pytest
from harness import ROOT, named, needs_counting, needs_root
from likwid_tables import read_tables

pytestmark = [needs_counting, pytest.mark.untimed]

INTEL = {"INSTR_RETIRED_ANY": 1, "BR_MISP_RETIRED_ALL_BRANCHES": 0xC5}
BIG = INTEL | {"L1D_REPLACEMENT": 0x151}
BIG |= {
    f"FP_ARITH_INST_RETIRED_{width}_{kind}": 0xC7 | 0x100 << 2 * i + (kind == "SINGLE")
    for i, width in enumerate(["SCALAR", "128B_PACKED", "256B_PACKED", "512B_PACKED"])
    for kind in ("SINGLE", "DOUBLE")
}
AMD = {"RETIRED_BRANCH_INSTR": 0xC2, "RETIRED_MISP_BRANCH_INSTR": 0xC3}
ARM = {"L1D_CACHE_REFILL": 3, "L1D_CACHE_WB": 0x15}
NEOVERSE = ARM | {"L2D_CACHE_REFILL": 0x17, "BR_RETIRED": 0x21}
FLOPS = "RETIRED_SSE_AVX_FLOPS_ALL"
CHANNELS = {"DRAM_CHANNEL_1": 0x3847, "DRAM_CHANNEL_4": 0x100003807}
ALL = "FLOPS_SP FLOPS_DP MEM MEM_SP MEM_DP L2 L3 CACHE BRANCH DATA CLOCK ENERGY"
# A family, the groups that it lacks, and codes from Linux's tools/perf/pmu-events.
FAMILIES = [
    ("skylakeX", "", BIG | {"L2_LINES_IN_ALL": 0x1FF1, "CAS_COUNT_RD": 0x304}),
    ("ICX", "", BIG | {"L2_LINES_OUT_SILENT": 0x1F2, "CAS_COUNT_WR": 0x3004}),
    ("SPR", "", BIG | {"L2_LINES_IN_ALL": 0x1F25, "CAS_COUNT_RD": 0xCF05}),
    ("EMR", "", BIG | {"L2_LINES_IN_ALL": 0x1F25, "CAS_COUNT_RD": 0xCF05}),
    ("GNR", "", BIG | {"L2_LINES_OUT_SILENT": 0x126, "CAS_COUNT_WR": 0xF005}),
    ("SRF", "L2 L3", INTEL | {"FP_FLOPS_RETIRED_FP64": 0x1C8, "FP_FLOPS_RETIRED_FP32": 0x2C8}),
    ("zen", "MEM MEM_SP MEM_DP L2 L3 CACHE", AMD | {"RETIRED_SSE_AVX_FLOPS_DOUBLE_ALL": 0xF003}),
    ("zen2", "", AMD | CHANNELS | {FLOPS: 0xF03}),
    ("zen3", "", AMD | CHANNELS | {FLOPS: 0xF03}),
    ("zen4", "", AMD | {FLOPS: 0x1F03, "CAS_CMD_WR": 0x20A, "DATA_CACHE_ACCESSES": 0x729}),
    ("zen4c", "", AMD | {FLOPS: 0x1F03}),
    ("zen5", "", AMD | {f"{FLOPS}_DP_PACKED": 0xAF03, "REQUESTS_TO_L2_GRP1_ALL_NO_PF": 0xF160}),
    ("arm8_n1", "FLOPS_SP FLOPS_DP MEM_SP MEM_DP ENERGY", NEOVERSE | {"MEM_ACCESS_RD": 0x66}),
    ("arm8_v1", "MEM_SP MEM_DP ENERGY", NEOVERSE | {"FP_FIXED_OPS_SPEC": 0x80C1}),
    ("arm9_n2", "MEM_SP MEM_DP ENERGY", NEOVERSE | {"FP_SCALE_OPS_SPEC": 0x80C0}),
    ("nvidia_grace", "ENERGY", NEOVERSE | {"CMEM_RD_DATA": 0x1A5}),
    ("arm64fx", "L3 ENERGY", ARM | {"FP_DP_SCALE_OPS_SPEC": 0x80C6, "BR_PRED": 0x12}),
]
MIXED = {"zen2", "zen3", "zen4", "zen4c", "arm8_v1", "arm9_n2", "nvidia_grace"}
FIELDS = {"format/event": "config:0-7", "format/umask": "config:8-15,32-57"}
UMC = {"format/event": "config:0-7", "format/rdwrmask": "config:8-9"}
UNITS = {
    "uncore_imc_0": FIELDS,
    "amd_df": {"format/event": "config:0-7,32-35", "format/umask": "config:8-15"},
    "amd_l3": FIELDS,
    "amd_umc_0": UMC,
    "nvidia_scf_pmu_0": {"format/event": "config:0-32"},
    "power": FIELDS | {"events/energy-pkg": "event=0x02", "events/energy-ram": "event=0x03"},
}
CPU = min(os.sched_getaffinity(0))


def write_units(folder, units, kind):
    """A double for /sys/bus/event_source/devices."""
    for unit, files in units.items():
        for name, text in ({"type": kind, "cpumask": CPU} | files).items():
            (folder / unit / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / unit / name).write_text(f"{text}\n")
    return str(folder)


@pytest.fixture
def pretend(build):
    def pretend(work, family, units=UNITS):
        work.environment |= {
            "EAVES_CPU": family,
            "EAVES_PMU_FOLDER": write_units(work / "units", units, 40),
            "LD_PRELOAD": str(build("fake_counters.c", "gcc", "-shared", "-fPIC")),
        }

    return pretend


def describe(work, *groups):
    return work.run("eaves", "perfctr", "-H", *(f"--group={group}" for group in groups)).stdout


def write_group(path, events, metrics):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["SHORT Made up", "EVENTSET", *events, "METRICS", *metrics, ""]))
    return path


def counters_of(work, group, *command):
    work.run("eaves", "run", "-g", group, *command)
    return [row for row in work.report()["counters"] if row["region"] == "Global"]


@pytest.mark.parametrize(("family", "lacks", "codes"), FAMILIES, ids=[f[0] for f in FAMILIES])
def test_every_shipped_group_encodes(work, pretend, family, lacks, codes):
    pretend(work, family)
    of_cpus = work.run("eaves", "perfctr", "-a").stdout.partition("\n\n")[0]
    groups = [line.split()[0] for line in of_cpus.splitlines()[2:]]
    assert set(ALL.split()) - set(groups) == set(lacks.split())
    text = describe(work, *groups)
    assert "no code" not in text
    found = {name: int(code, 16) for name, code in re.findall(r"= (\w+), .*?config (\w+)", text)}
    assert {name: found[name] for name in codes} == codes
    claims_precision = re.search(r"[SD]P \[MFLOP|(single|double) precision", text)
    assert bool(claims_precision) == (family not in MIXED and "FLOPS_DP" in groups)
    assert set(re.findall(r"\*(64|256)\*", text)) <= {"256" if family == "arm64fx" else "64"}


def test_every_group_folder_belongs_to_a_tested_family():
    shared = {"any", "intel", "amd", "arm", "arm_64b", "arm_sve", "neoverse"}
    folders = {folder.name for folder in (ROOT / "data/groups").iterdir()}
    of_cpus = {name for name in folders if "gpu" not in name}  # see test_cuda.py
    assert of_cpus - shared <= {family[0] for family in FAMILIES}


@pytest.mark.parametrize(
    ("family", "event", "terms"),
    [
        ("haswellEP", "PAPI_FP_OPS", []),
        ("SRF", "PAPI_DP_OPS", [("", 0x1C8)]),
        ("SRF", "PAPI_FP_INS", []),
        ("GNR", "CAS_COUNT_RD", [("", 0xCF05), ("", 0xCF06)]),
        ("SPR", "CAS_COUNT_RD:HBM0C0", []),
        ("SPR", "DTLB_LOAD_MISSES_WALK_ACTIVE:PMC0:THRESHOLD=2", [("", 0x2001012)]),
        ("ARL", "PAPI_DP_OPS", [("", 0x1C7), ("2", 0x4C7), ("4", 0x10C7)]),
        ("ARL", "CYCLE_ACTIVITY_STALLS_L2_PENDING", []),
        ("zen4", "PAPI_DP_OPS", []),
        ("MI300", "RETIRED_OPS", [("", 0xC1)]),  # which only libpfm4 knows, and only for Genoa
        ("arm8_v1", "PAPI_FP_OPS", [("", 0x80C1), ("2", 0x80C0)]),
        ("arm9_v3", "PAPI_FP_OPS", [("", 0x80C1), ("", 0x80C0)]),
        ("arm64fx", "PAPI_DP_OPS", [("", 0x80C7), ("4", 0x80C6)]),
    ],
)
def test_an_event_has_each_cpus_own_meaning(work, pretend, family, event, terms):
    pretend(work, family)
    found = re.findall(r"(?:(\d+) \* )?type \d+ config (\w+)", describe(work, event))
    assert [(factor, int(code, 16)) for factor, code in found] == terms


def test_what_is_absent_is_not_a_zero(work, pretend):
    pretend(work, "zen4")
    events = ["PMC0 NO_SUCH_EVENT", "TMP0 TEMP_CORE", "PWR0 RAPL_CORE_ENERGY", f"PMC1 {FLOPS}"]
    metrics = ["A 1+PMC0", "B TMP0", "C PWR0/time", "D PMC1+PMC3", "CPI FIXC1/FIXC0"]
    events += ["PMC2 FP_COMP_OPS_EXE_SSE_FP_PACKED"]
    metrics += ["DP [MFLOP/s] 1E-6*PMC1/time", "Twice PMC1+ PMC1", "SP [MFLOP/s] 4*PMC2/time"]
    group = write_group(work / ".likwid/groups/zen4/MINE.txt", events, metrics)
    rows = counters_of(work, "MINE", "true")
    reasons = {"NO_SUCH_EVENT": "no event", "TEMP_CORE": "temperature", "PMC3": "EVENTSET"}
    for name, words in (reasons | {"RAPL_CORE_ENERGY": "power_core"}).items():
        assert (named(rows, name)["value"], words in named(rows, name)["note"]) == (None, True)
    assert [named(rows, name)["value"] for name in "ABCD"] == [None] * 4
    assert named(rows, "SP [MFLOP/s]")["note"] == "needs OPS_OF_ONE_PRECISION"
    assert named(rows, "CPI")["value"] == pytest.approx(2 / 3, rel=0.2)
    assert named(rows, "Twice")["value"] == 2 * named(rows, FLOPS)["value"] > 0
    assert named(rows, "FP of all precisions [MFLOP/s]")["value"] > 0
    finished = work.run("eaves", "perfctr", "-g", group, "-O", "true")
    assert read_tables(finished.stdout)["Group 1 Metric",]["A"] == [None]
    assert re.search(r"MINE.txt:3: .*NO_SUCH_EVENT", finished.stderr)


@needs_root
def test_an_energy_counter_that_stands_still_has_no_value(root_work, pretend):
    pretend(root_work, "SPR")
    root_work.environment["FAKE_COUNTERS"] = "zero"
    assert "n/a: the kernel offers this energy counter, but" in describe(root_work, "ENERGY")


def test_top_down_shares_are_of_the_slots(work, pretend):
    pretend(work, "SPR")
    events = ["TMA1 RETIRING", "TMA10 FETCH_LATENCY"]
    group = write_group(work / "TMA.txt", events, ["Retiring 100*TMA1", "Latency 1/TMA10"])
    value = {row["name"]: row["value"] for row in counters_of(work, group, "true")}
    slots = value["TOPDOWN_SLOTS"]
    assert value["Retiring"] == pytest.approx(100 * value["TOPDOWN_RETIRING_SLOTS"] / slots)
    assert value["Latency"] == pytest.approx(slots / value["TOPDOWN_FETCH_LATENCY_SLOTS"])


def summed(kind, count, event):
    counters = [f"{kind}{unit}C0" for unit in range(count)]
    return [f"{counter} {event}" for counter in counters], [f"Rate ({'+'.join(counters)})/time"]


TWO_CHANNELS = (
    ["DFC0 DRAM_CHANNEL_0", "DFC1 DRAM_CHANNEL_1"],
    ["Rate (DFC0+DFC1)*(4.0/(num_numadomains/num_sockets))/time"],
)
TWELVE = {f"uncore_imc_{unit}": FIELDS for unit in range(12)}
CHAS = {f"uncore_cha_{unit}": FIELDS for unit in range(3)}
# The double tells two sockets apart by how their CPU is written.
TWO_SOCKETS = {f"amd_umc_{i}": UMC | {"cpumask": "0" * (i // 2) + str(CPU)} for i in range(4)}


@needs_root
@pytest.mark.parametrize(
    ("family", "units", "group", "read"),
    [
        ("zen2", UNITS, TWO_CHANNELS, 8),
        ("zen4", TWO_SOCKETS, summed("UMC", 2, "CAS_CMD_RD"), 4),
        ("ICX", TWELVE, summed("MBOX", 8, "CAS_COUNT_RD"), 12),
        ("ICX", TWELVE, summed("MBOX", 2, "CAS_COUNT_RD"), 2),
        ("GNR", CHAS, summed("CBOX", 140, "TOR_INSERTS_IA_SPECITOM"), 3),
        (
            "GNR",
            TWO_SOCKETS | {"uncore_cha_0": FIELDS | {"cpumask": f"{CPU},{CPU}"}},
            (["UBOX0 UNCORE_CLOCKTICKS"], ["Rate UBOX0/time"]),
            1,
        ),
    ],
    ids=["two of eight", "two sockets", "more units", "some units", "a long list", "a mean"],
)
def test_all_units_are_read_once(root_work, pretend, family, units, group, read):
    """Each unit of the double counts nanoseconds."""
    pretend(root_work, family, units)
    command = ["eaves", "perfctr", "-g", write_group(root_work / "MINE.txt", *group), "-O"]
    text = root_work.run(*command, "-c", CPU, "-S", "100ms").stdout
    rate = read_tables(text)["Group 1 Metric",]["Rate"][0]
    assert rate / 1e9 == pytest.approx(read, rel=0.2)


def test_simulated_traffic_is_not_multiplied_by_the_channels(work, no_counters):
    events, metrics = summed("MBOX", 6, "CAS_COUNT_RD")
    group = write_group(
        work / "MINE.txt", [*events, "PMC0 PAPI_L3_TCM"], [*metrics, "All PMC0/time"]
    )
    command = [no_counters, "eaves", "perfctr", "-g", group, "-O", "true"]
    text = work.run(*command, EAVES_PMU_FOLDER=str(work)).stdout
    found = read_tables(text)["Group 1 Metric",]
    assert found["Rate"] == found["All"] and found["All"][0] > 0


@needs_root
def test_a_sockets_events_are_read_once(root_work, stood_in):
    """The double's energy is really the CPU's clock: a joule in a second."""
    program = stood_in("markers.c", "likwid", "gcc", "-DLIKWID_PERFMON", "-fopenmp", "-O3")
    files = UNITS["power"] | {"events/energy-pkg": "event=0", "events/energy-pkg.scale": "1e-9"}
    units = write_units(root_work / "units", {"power": files}, 1)
    command = ["eaves", "perfctr", "-g", "PWR_PKG_ENERGY", "-O", program, "burn", 50]
    text = root_work.run(*command, EAVES_PMU_FOLDER=units, EAVES_CPU="skylakeX").stdout
    raw = read_tables(text)["Group 1 Raw",]
    joules = sum(value or 0 for value in raw["PWR_PKG_ENERGY"])
    assert joules == pytest.approx(raw["Runtime (RDTSC) [s]"][0], rel=0.2)
