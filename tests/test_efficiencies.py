"""Planted imbalances, against the program's own clocks."""

import json

import pytest
from harness import MPIS, kinds, line_of, mpirun, named

TOLERANCE = 0.02
COMPILERS = ["gcc", "clang"]
POLICIES = ["active", "passive"]


def own_times(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


def mpi_efficiencies(ranks):
    elapsed = max(rank["elapsed"] for rank in ranks)
    outside = [rank["elapsed"] - rank["mpi"] for rank in ranks]
    mean = sum(outside) / len(ranks)
    return {
        "mpi_parallel": mean / elapsed,
        "mpi_communication": max(outside) / elapsed,
        "mpi_load_balance": mean / max(outside),
    }


def openmp_efficiencies(ranks):
    def summed(key):
        return sum(rank[key] for rank in ranks)

    elapsed = max(rank["elapsed"] for rank in ranks)
    capacity = elapsed * summed("threads")
    active = summed("useful") + summed("mpi") + elapsed * len(ranks) - summed("elapsed")
    unscheduled = capacity - summed("scheduling")
    balanced = unscheduled - summed("imbalance")
    return {
        "parallel": summed("useful") / capacity,
        "omp_parallel": active / capacity,
        "omp_scheduling": unscheduled / capacity,
        "omp_load_balance": balanced / unscheduled,
        "omp_serialization": active / balanced,
    }


def assert_matches(report, expected):
    efficiency = named(report["regions"], "Global")["efficiency"]
    assert {key: efficiency[key] for key in expected} == pytest.approx(expected, abs=TOLERANCE)
    return efficiency


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("under_launcher", [False, True])
def test_rank_imbalance(work, build, mpi, under_launcher):
    program = [build("imbalance.c", f"mpicc.{mpi}", "-DWITH_MPI"), 0, 0.06, 2, 0]
    eaves = ["eaves", "run", "--"]
    launcher = mpirun(mpi, 2)
    finished = work.run(*(launcher + eaves if under_launcher else eaves + launcher), *program)
    report = work.report()

    efficiency = assert_matches(report, mpi_efficiencies(own_times(finished)))
    assert efficiency["parallel"] == pytest.approx(efficiency["mpi_parallel"])
    assert efficiency["mpi_load_balance_in"] == pytest.approx(efficiency["mpi_load_balance"])
    assert efficiency["mpi_load_balance_out"] == pytest.approx(1)
    assert efficiency["omp_parallel"] is None
    assert (report["run"]["ranks"], report["run"]["nodes"]) == (2, 1)
    assert report["run"]["complete"]
    assert finished.stderr.count("eaves: Parallel efficiency") == 1
    assert sorted(path.name for path in work.folder.iterdir()) == ["profile.eaves"]

    finding = report["findings"][kinds(report).index("rank_imbalance")]
    assert "rank 1 has" in finding["title"]
    assert finding["function"] == "solve"
    assert finding["file"].endswith("imbalance.c")
    outside = [rank["elapsed"] - rank["mpi"] for rank in own_times(finished)]
    assert finding["gain_s"] == pytest.approx(max(outside) - sum(outside) / 2, abs=0.02)

    barrier = named(report["mpi"], "MPI_Barrier")
    waits = [rank["mpi"] for rank in own_times(finished)]
    assert (barrier["calls"], barrier["max_rank"]) == (10, 0)
    assert barrier["line"] == line_of("imbalance.c", "BARRIER")
    assert [barrier["min_s"], barrier["max_s"]] == pytest.approx(sorted(waits), abs=0.01)
    assert named(report["functions"], "MPI_Barrier")["self_s"] > 0.1


def test_a_long_name_leaves_a_finding_its_figures(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI", "-Dsolve=" + "long" * 40)
    finished, report = work.profile(*mpirun("mpich", 2), program, 0, 0.04, 2, 0)
    evidence = report["findings"][kinds(report).index("rank_imbalance")]["evidence"]
    assert "long" * 40 + " (imbalance.c:" in evidence and evidence.endswith("takes longer there.")
    assert evidence[: evidence.index("longlong") + 8] in " ".join(finished.stderr.split())


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("policy", POLICIES)
def test_thread_imbalance(work, build, compiler, policy):
    program = build("imbalance.c", compiler, "-fopenmp")
    finished, report = work.profile(program, 0.06, 0.06, 0, 2, OMP_WAIT_POLICY=policy)
    (own,) = own_times(finished)
    # Without MPI, Global is the whole process, and its start and end are serial work.
    around = named(report["regions"], "Global")["elapsed_s"] - own["elapsed"]
    assert 0 < around < 0.25
    own["elapsed"] += around
    own["useful"] += around

    efficiency = assert_matches(report, openmp_efficiencies([own]))
    assert efficiency["mpi_parallel"] is None
    assert report["run"]["ranks"] == 0
    region = named(report["openmp"], "parallel")
    assert (region["function"], region["calls"], region["threads"]) == ("solve", 5, 2)
    assert region["line"] == line_of("imbalance.c", "SOLVE")
    assert region["imbalance_s"] == pytest.approx(own["imbalance"], abs=0.02)
    places = {finding["kind"]: finding["function"] for finding in report["findings"]}
    assert places["thread_imbalance"] == "solve"
    # Spinning is neither useful time nor the function's.
    assert named(report["functions"], "solve")["self_s"] == pytest.approx(
        own["solving_cpu"], abs=0.12
    )
    assert report["run"]["useful_cpu_s"] == pytest.approx(own["solving_cpu"] + 0.3, abs=0.12)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("policy", POLICIES)
def test_hybrid(work, build, monkeypatch, mpi, compiler, policy):
    monkeypatch.setenv("OMPI_CC", compiler)
    monkeypatch.setenv("MPICH_CC", compiler)
    program = build("imbalance.c", f"mpicc.{mpi}", "-DWITH_MPI", "-fopenmp", f"-DBY_{compiler}")
    command = [*mpirun(mpi, 2), program, 0.02, 0.03, 1, 1]
    finished, report = work.profile(*command, OMP_WAIT_POLICY=policy)
    ranks = own_times(finished)
    assert_matches(report, mpi_efficiencies(ranks) | openmp_efficiencies(ranks))


@pytest.mark.parametrize("policy", POLICIES)
def test_fortran_with_libgomp(work, build, policy):
    program = build("imbalance.f90", "gfortran", "-fopenmp")
    finished, report = work.profile(program, OMP_WAIT_POLICY=policy)
    assert_matches(report, {"omp_load_balance": float(finished.stdout)})


def test_jobs_in_one_script_are_not_mixed(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    jobs = [f"mpirun.mpich -n 2 {program} 0 {work} 0 0" for work in (0.02, 0.15)]
    finished, report = work.profile("sh", "-c", "; ".join(jobs))
    times = own_times(finished)
    capacity = sum(2 * max(rank["elapsed"] for rank in job) for job in (times[:2], times[2:]))
    assert_matches(report, {"parallel": sum(rank["useful"] for rank in times) / capacity})
    assert report["run"]["ranks"] == 2
    assert report["run"]["complete"]
