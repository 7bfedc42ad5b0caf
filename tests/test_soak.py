"""Endurance, in a short form. `make soak` sets EAVES_SOAK for the long one, with a new seed."""

import contextlib
import os
import random
import shutil
import signal
import struct
import time

import pytest
from harness import (
    IS_SOAK,
    MPIS,
    caps_memory,
    mpirun,
    named,
    needs_counting,
    processes_with,
    total,
)

pytestmark = pytest.mark.untimed

SEED = os.environ.get("EAVES_SOAK", "1")
MODES = {"sampled": ["--rate", 5000], "counted": ["--count"]}
EACH_MODE = ["sampled", pytest.param("counted", marks=needs_counting)]


def trials(short, long):
    return range(long if IS_SOAK else short)


@pytest.fixture
def chance(request):
    return random.Random(SEED + request.node.name)


@pytest.fixture
def mixture(build, chance):
    program, plugin = build("mixture.cpp", "g++"), build("plugin.c", "gcc", "-shared", "-fPIC")
    return lambda: [program, chance.randrange(10**9), plugin]


@pytest.mark.parametrize("mode", EACH_MODE)
def test_a_mixture_of_everything(work, mixture, mode):
    for _ in trials(4, 500):
        command = mixture()
        expected = work.run(*command).stdout
        profiled = work.run("eaves", "run", *MODES[mode], *command, timeout=60)
        assert profiled.stdout == expected, command
        run = work.report("summary")["run"]
        assert run["complete"], (command, profiled.stderr)
        assert run["processes"] > 1
        (work / "profile.eaves").unlink()


class Job:
    """A job that may be killed in any part, and the truth about how far it got."""

    def __init__(self, work, program, mpi, place):
        self.work = work
        (work / "progress").write_bytes(bytes(48))
        (work / "progress").chmod(0o666)
        eaves, launcher = ["eaves", "run", "--"], mpirun(mpi, 2)
        front = eaves + launcher if place == "outside" else launcher + eaves
        self.process = work.start(*front, program, "progress", TMPDIR=str(work.folder))

    def progress(self):
        return list(struct.iter_unpack("qqq", (self.work / "progress").read_bytes()))

    def await_merge(self):
        while self.process.poll() is None and not any(self.work.folder.glob("*.d/*/claim-*")):
            time.sleep(0.001)

    def kill(self, victim):
        collectors = [pid for path in self.work.shared_memory() for pid in processes_with(path)]
        claims = self.work.folder.glob("*.d/*/claim-*/*@*")
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            victims = {
                "rank": lambda: [pid for pid, _, _ in self.progress()[1:] if pid],
                "collector": lambda: collectors,
                "merger": lambda: [int(claim.name.split("@")[1]) for claim in claims],
                "everything": lambda: [*collectors, -self.process.pid],
            }
            for pid in victims[victim]():
                os.kill(pid, signal.SIGKILL)


def assert_truthful(work, progress):
    report = work.report()
    sites = [site for site in report["mpi"] if site["name"] == "MPI_Allreduce"]
    calls = total(sites, "calls", "MPI_Allreduce")
    begun, finished = (sum(rank[field] for rank in progress) for field in (1, 2))
    assert finished <= calls <= begun
    assert calls == 200 or not report["run"]["complete"]
    assert report["run"]["cpu_s"] >= 0.002 * begun - 0.1


@pytest.mark.parametrize("victim", ["rank", "collector", "merger", "everything"])
def test_a_kill_at_any_instant(work, build, chance, victim):
    began = time.monotonic()
    work.finish(Job(work, build("progress.c", "mpicc.openmpi"), "openmpi", "outside").process)
    duration, earlier = min(time.monotonic() - began, 1), (work / "profile.eaves").read_bytes()
    for trial in trials(2, 50):
        mpi, place = chance.choice(MPIS), chance.choice(["outside", "under"])
        print(trial, mpi, place)
        job = Job(work, build("progress.c", f"mpicc.{mpi}"), mpi, place)
        if victim == "merger":
            job.await_merge()
        time.sleep(chance.uniform(0, 0.1 if victim == "merger" else duration))
        job.kill(victim)
        work.finish(job.process)
        work.report()  # recovers what is left
        if any(pid for pid, _, _ in job.progress()):
            assert_truthful(work, job.progress())
        results = sorted(work.folder.glob("*.eaves"))
        (kept,) = (path for path in results if path.read_bytes() == earlier)
        for path in set(results) - {kept}:
            path.unlink()
        kept.rename(work / "profile.eaves")


LIMITS = {
    "descriptors": ("-n", 12, 40),
    "address_space": ("-v", 900_000, 3_000_000),
    "data": ("-d", 120_000, 400_000),
    "pending_signals": ("-i", 0, 4),
    "file_size": ("-f", 256, 2000),
    "stack": ("-s", 256, 512),
}


@caps_memory
@pytest.mark.parametrize("mode", EACH_MODE)
@pytest.mark.parametrize("resource", LIMITS)
# One at a time, or a limited run could use up the one retry of another's unsaved data.
@pytest.mark.xdist_group("limits")
def test_low_limits(work, mixture, chance, resource, mode):
    flag, least, most = LIMITS[resource]
    for _ in trials(1, 10):
        script = f'ulimit {flag} {chance.randint(least, most)}; exec "$@"'
        limited, command = ["bash", "-c", script, "bash"], mixture()
        expected = work.run(*limited, *command).stdout
        profiled = work.run(*limited, "eaves", "run", *MODES[mode], *command)
        assert profiled.stdout == expected, script
        assert work.report()["run"]["processes"] > 1
        (work / "profile.eaves").unlink()


@pytest.fixture
def scarce(work, build, chance):
    """scarce(variable, count, *command) gives environments that each fail another allocation."""
    preload = {"LD_PRELOAD": str(build("scarce.c", "gcc", "-shared", "-fPIC"))}

    def environments(variable, count, *command):
        (work / "allocations").write_text("")
        (work / "allocations").chmod(0o666)
        work.run(*command, **preload, **{variable: "0"})
        numbers = sorted(set((work / "allocations").read_text().split()))
        assert numbers, "no allocation was seen"
        for number in chance.sample(numbers, min(len(count), len(numbers))):
            yield preload | {variable: number}

    return environments


@caps_memory
@pytest.mark.parametrize("mode", EACH_MODE)
def test_the_runtime_gets_no_memory(work, mixture, scarce, mode):
    command = mixture()
    expected, profiled = work.run(*command).stdout, ["eaves", "run", *MODES[mode], *command]
    for environment in scarce("FAIL_MMAP", trials(3, 40), *profiled):
        finished = work.run(*profiled, check=False, **environment)
        assert (finished.returncode, finished.stdout) == (0, expected), environment
        assert work.report()["run"]["command"]


def ran_out(finished):
    """Other jobs on the node change the number of allocations, so a late one may never come."""
    refused = "refused" in finished.stderr
    assert (finished.returncode, "out of memory" in finished.stderr) == (int(refused), refused)
    return refused


@caps_memory
@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_a_report_gets_no_memory(work, build, scarce, form):
    work.profile(*mpirun("mpich", 2), build("bindings.c", "mpicc.mpich"))
    command = ["eaves", "report", "profile", "--format", form]
    expected = work.run(*command).stdout
    refusals = 0
    for environment in scarce("FAIL_MALLOC", trials(20, 1000), *command):
        finished = work.run(*command, check=False, **environment)
        assert ran_out(finished) or finished.stdout == expected, environment
        refusals += finished.returncode
    assert refusals > 10


@caps_memory
def test_a_merge_gets_no_memory(work, build, scarce):
    keep_node_file = ["sh", "-c", 'mkdir "$(echo kept.eaves.d/*)/claim-0"; exec "$@"', "sh"]
    job = [*mpirun("mpich", 2), build("bindings.c", "mpicc.mpich")]
    work.run("eaves", "run", "-o", "kept", *keep_node_file, *job)
    shutil.rmtree(*work.folder.glob("kept.eaves.d/*/claim-0"))
    script = "rm -rf profile.*; cp -r kept.eaves.d profile.eaves.d; exec eaves report profile"
    work.run("sh", "-c", script)
    expected = work.report()
    assert named(expected["mpi"], "MPI_Alltoallv")["bytes"] == 128
    refusals = 0
    for environment in scarce("FAIL_MALLOC", trials(20, 1000), "sh", "-c", script):
        refusals += ran_out(work.run("sh", "-c", script, check=False, **environment))
        assert work.report() == expected, environment
    assert refusals > 10


# What one more of each may cost, in kB. Time costs nothing, once the paths have been seen.
GROWTH = {
    "threads": ((20, 10, 10, 1), 0, 64),
    "regions": ((2, 2000, 10, 1), 1, 1.2),
    "paths": ((2, 10, 30, 4), 2, 2),
    "repeats": ((2, 2000, 10, 1), 3, 8),
}


@pytest.mark.parametrize("what", GROWTH)
def test_ten_times_as_much(work, linked, what):
    sizes, place, cost = GROWTH[what]
    larger = [size * (10 if i == place else 1) for i, size in enumerate(sizes)]

    def added(sizes):
        command = [linked("growth.c"), *sizes]
        profiled = work.run("eaves", "run", "--rate", 1000, *command)
        assert len(work.report()["regions"]) == sizes[1] + 1
        return int(profiled.stdout) - int(work.run(*command).stdout)

    small, large = added(sizes), added(larger)
    print(f"{what}: {small} kB, then {large} kB")
    assert small < 5000
    assert large - small < 200 + cost * (larger[place] - sizes[place])
