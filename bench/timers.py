"""What LIKWID's markers, TAU's timers and instrumented calls cost."""

from collections.abc import Iterator

from common import EAVES, ROOT, Bench, Figure

PERFCTR = ["eaves", "perfctr", "-m", "-o", "tables.txt", "-g"]
COUNTED = {
    "Counted marker, 1 event": ([*PERFCTR, "PAPI_FP_OPS"], "marker"),
    "Counted marker, FLOPS_DP": ([*PERFCTR, "FLOPS_DP"], "marker"),
    "Counted TAU timer, 1 event": (["env", "PAPI_EVENT=PAPI_FP_OPS"], "static"),
    "Counted marker, eaves run -g": (["eaves", "run", "--quiet", "-g", "PAPI_FP_OPS"], "marker"),
}
PATHS = ["env", "TAU_CALLPATH=1", "TAU_CALLPATH_DEPTH=10"]
PAIRS = {"marker": "Marker pair", "named": "TAU_START pair", "static": "TAU static timer pair"}
NOT_INSTRUMENTED = "main,markers,timers,calls,time_chosen,median_of,compare,peak,now,read_clock"


def compile_timers(bench: Bench) -> None:
    prefix = bench.output("eaves", "config", "--compat-prefix").strip()
    bench.output(
        *("gcc", "-O2", f"{ROOT}/bench/timers.c", "-o", "timers", f"-I{ROOT}/tests/programs"),
        *("-DLIKWID_PERFMON", "-DPROFILING_ON", "-finstrument-functions"),
        f"-finstrument-functions-exclude-function-list={NOT_INSTRUMENTED}",
        *(
            f"-I{prefix}/include",
            f"-L{prefix}/lib",
            f"-Wl,-rpath,{prefix}/lib",
            "-llikwid",
            "-lTAU",
        ),
    )


def timers(bench: Bench) -> Iterator[Figure]:
    def run(front: list[str], case: str, batches: int = 41) -> list[float]:
        return [
            float(word) for word in bench.output(*front, "./timers", case, str(batches)).split()
        ]

    def cost(name: str, front: list[str], case: str, target: float) -> Figure:
        return bench.figure(name, lambda: run(front, case)[0], "ns", target)

    compile_timers(bench)
    for case, name in PAIRS.items():
        yield cost(name, EAVES, case, 80)
    for name, (front, case) in COUNTED.items():
        yield cost(name, front, case, 80)
    front = [*PATHS, *EAVES]
    yield cost("Instrumented call, with paths", front, "call", 50)
    yield bench.figure(
        "Memory, 100 M calls over 1 M", lambda: run(front, "call", 1000)[1], "x", 1.05
    )
