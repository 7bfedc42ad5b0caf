"""What the measuring of GPUs costs on the host. `make test-gpu` has the cost on a real one."""

from collections.abc import Iterator

from common import EAVES, ROOT, Bench, Figure
from measure import estimate


def gpus(bench: Bench) -> Iterator[Figure]:
    driver, programs = f"{bench.folder}/libcuda.so.1", f"{ROOT}/tests/programs"

    def added(case: str) -> list[list[float]]:
        """For each figure, the differences of pairs. Memory is against eaves with no GPU."""

        def run(*options: str) -> list[float]:
            front = ["env", f"EAVES_CUPTI={driver}", *EAVES[:2], *options, *EAVES[2:]]
            return [float(word) for word in bench.output(*front, "./gpus", case).split()]

        pairs = [(run(), run("--no-gpu")) for _ in range(bench.pairs)]
        return [[ours[i] - plain[i] for ours, plain in pairs] for i in range(2)]

    library = ["-shared", "-fPIC", f"-I{ROOT}/src/common", "-Wl,-soname,libcuda.so.1"]
    bench.output("gcc", "-O2", *library, f"{programs}/gpu/feeder.c", "-o", driver)
    linking = [driver, f"-Wl,-rpath,{bench.folder}"]
    bench.output("gcc", "-O2", f"-I{programs}", f"{ROOT}/bench/gpus.c", "-o", "gpus", *linking)
    times, memory = added("records")
    yield Figure("GPU record", estimate(times), "ns", 200)
    yield Figure("Memory, 10 M GPU records", estimate(memory), "MB", 32)
    yield Figure("Launch and its record, 8 frames", estimate(added("launches")[0]), "ns", 1000)
    yield Figure("Launch and its record, 33 frames", estimate(added("deep")[0]), "ns", 1000)
