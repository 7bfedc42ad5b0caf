"""What eaves adds to annotations that a program has for other tools."""

from collections.abc import Iterator

from common import ROOT, Bench, Figure


def annotated(bench: Bench) -> Iterator[Figure]:
    flags = ["-O2", f"-I{ROOT}/tests/programs"]
    kokkos = ["-I/usr/include/trilinos", "-ltrilinos_kokkoscore"]
    bench.output("g++", *flags, f"{ROOT}/bench/kernels.cpp", "-o", "kernels", *kokkos)
    bench.output("gcc", *flags, f"{ROOT}/bench/tasks.c", "-o", "tasks")
    for name, command in [
        ("Kokkos kernel", ["./kernels"]),
        ("The same, 4 labels in turn", ["./kernels", "several"]),
        ("ITT task", ["./tasks"]),
    ]:

        def measure(front: list[str], command: list[str] = command) -> float:
            return float(bench.output(*front, *command))

        yield bench.difference(name, measure, "ns", 60)
