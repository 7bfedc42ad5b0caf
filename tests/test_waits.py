"""Wait states and their causes, against the programs' own clocks. See programs/waiting/."""

import re
import shutil

import pytest
from cluster import Cluster
from harness import MPIS, PROGRAMS, kinds, mpirun, needs_root, total, undisturbed

WAITS = {"late_receiver": "late_receiver", "wave": "late_sender"}
UNEVEN = ["fixed", "moving", "guilty_first", "rare", "pipeline", "late_receiver", "split", "wave"]


def planted(name):
    heading = (PROGRAMS / f"waiting/{name}.c").read_text()
    return re.match(r"/\* (\w+) (\w+):", heading).groups()


def profile(work, build, name, mpi, *arguments, ranks=2, options=()):
    """Returns what the program says that its ranks waited, and the report."""
    program = build(f"waiting/{name}.c", f"mpicc.{mpi}", "-w")
    finished = work.run("eaves", "run", *options, "--", *mpirun(mpi, ranks), program, *arguments)
    return float(finished.stdout or 0), work.report()


def main_wait(report, name):
    calls = {"pipeline": "MPI_Allreduce"}
    waits = [x for x in report["waits"] if x["kind"] == WAITS.get(name, "collective")]
    return next(x for x in waits if x["name"] == calls.get(name, x["name"]))


def time_waited(report, name):
    """The program late_receiver also counts the steps in which a stall makes the sender late."""
    if name == "late_receiver":
        return sum(x["time_s"] for x in report["waits"] if x["kind"].startswith("late_"))
    return main_wait(report, name)["time_s"]


def assert_first(report, kind, function):
    first = report["findings"][0]
    assert (first["kind"], first["function"]) == (kind, function), report["findings"]
    return first


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("name", [*UNEVEN, "polling", "writers"])
def test_the_cause_and_the_time_of_a_wait(work, build, name, mpi):
    waited, report = profile(work, build, name, mpi, 24)
    first = assert_first(report, *planted(name))
    wait = main_wait(report, name)
    assert time_waited(report, name) == pytest.approx(waited, rel=0.05)
    assert (wait["cause"], wait["error_s"]) == (first["function"], None)
    assert report["sources"]["waits.time_s"] == "measured"
    efficiency = report["regions"][0]["efficiency"]
    product = efficiency["mpi_serialization"] * efficiency["mpi_transfer"]
    assert product == pytest.approx(efficiency["mpi_communication"], abs=1e-6)
    if name in ("moving", "split"):
        assert "changes from step to step" in first["evidence"]
        assert first["gain_s"] == pytest.approx(waited / 2, rel=0.15)
        assert work.report("--rank", "0-1")["findings"][0] == first
    if name in ("fixed", "wave"):
        assert (wait["cause_rank"], "rank 1 has more work" in first["title"]) == (1, True)


@pytest.mark.parametrize("name", UNEVEN)
def test_a_log_that_is_cut_to_a_sixteenth(work, build, name):
    """Each step logs at least 48 bytes. A dozen samples are left, which may name no function.
    A few windows cannot stand for a run that was often kept from its cores, so that is repeated."""
    steps, room = 11_000, 32
    assert steps * 48 >= 16 * room * 1024
    cut = ["--log-size", room]
    waited, report = undisturbed(
        lambda: profile(work, build, name, "mpich", steps, 2e-5, options=cut), 0.015
    )
    kind, function = planted(name)
    wait = main_wait(report, name)
    assert (kinds(report)[0], wait["cause"]) in [(kind, function), (kind, None)]
    assert time_waited(report, name) == pytest.approx(waited, rel=0.05)
    assert 0 <= wait["error_s"] < 0.1 * waited
    assert report["sources"]["waits.time_s"] == "sampled"


@pytest.mark.parametrize("name", ["moving", "guilty_first", "rare", "pipeline"])
def test_the_cause_in_a_cut_log(work, build, name):
    """Sleep is timed, so it needs no samples. A virtual machine may add 80 us to the average one,
    unevenly, so shorter ones would make the innocent function the true cause."""
    cut = ["--log-size", 12]
    _, report = profile(work, build, name, "mpich", 1200, 2.5e-4, "sleep", options=cut)
    wait = main_wait(report, name)
    assert wait["cause"] == planted(name)[1] and wait["error_s"] is not None


@pytest.mark.parametrize("name", UNEVEN)
def test_delays_pass_through_eight_ranks(work, build, name):
    waited, report = profile(work, build, name, "openmpi", 12, 0.005, "sleep", ranks=8)
    kind, function = planted(name)
    wait = main_wait(report, name)
    assert time_waited(report, name) == pytest.approx(waited, rel=0.05)
    assert wait["cause"] == report["findings"][kinds(report).index(kind)]["function"] == function
    assert wait["cause_rank"] == {"fixed": 7, "wave": 4}.get(name, wait["cause_rank"])
    assert report["delays"][0]["function"] == function


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize(("name", "remedy"), [("latency", "combine"), ("volume", "less data")])
def test_the_transfer_itself(work, build, name, remedy, mpi):
    _, report = profile(work, build, name, mpi, 20)
    assert remedy in assert_first(report, *planted(name))["action"]
    assert report["regions"][0]["efficiency"]["mpi_transfer"] < 0.7


@pytest.mark.parametrize("waits", ["turns > time / 2", "turns <= time / 2"])
def test_a_pipeline_is_no_imbalance_if_half_of_its_waits_name_no_function(
    work, build, edited_run, waits
):
    profile(work, build, "pipeline", "mpich", 12, 0.005, "sleep")
    script = f"UPDATE delays SET context = NULL WHERE {waits}"
    report = work.report(result=edited_run(script, origin=work / "profile.eaves"))
    assert {"sweep", None} == {delay["function"] for delay in report["delays"][:2]}
    assert "serialised_ranks" in kinds(report) and "rank_imbalance" not in kinds(report)


def test_the_critical_path_of_a_pipeline(work, build):
    _, report = profile(work, build, "pipeline", "openmpi", 8, 0.005, "sleep", ranks=4)
    sweep, source = report["critical_path"][:2]
    assert (sweep["name"], source["name"]) == ("sweep", "source")
    assert sweep["path_s"] == pytest.approx(4 * sweep["mean_s"], rel=0.1)
    region = report["regions"][0]
    ideal = region["elapsed_s"] * region["efficiency"]["mpi_transfer"]
    assert sum(row["path_s"] for row in report["critical_path"]) == pytest.approx(ideal, rel=0.02)


def test_a_rank_that_is_late_in_everything(work, build):
    _, report = profile(work, build, "slow_core", "mpich", 100)
    first = assert_first(report, *planted("slow_core"))
    assert f"rank 1 on node {report['ranks'][1]['node']} is slower" in first["title"]
    assert not re.search("balanc|[Dd]ivide", first["action"])


def test_more_data_is_no_slow_core(work, build):
    work.environment["MORE_DATA"] = "1"
    _, report = profile(work, build, "slow_core", "mpich", 100)
    assert "rank 1 has more work" in assert_first(report, *planted("slow_core"))["title"]


def assert_moving(finished, report, function):
    arrivals = [list(map(float, line.split())) for line in finished.stdout.splitlines()]
    waited = sum(abs(a - b) for a, b in zip(*arrivals, strict=True))
    assert_first(report, "rank_imbalance", function)
    late = [row for row in report["waits"] if row["kind"].startswith("late_")]
    assert sum(row["time_s"] for row in late) == pytest.approx(waited, rel=0.05)
    assert late[0]["cause"] == function


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("binding", ["-DUSE_MPIF_H", "-DUSE_MPI", "-DUSE_F08"])
def test_fortran(work, build, mpi, binding):
    flags = [binding, "-fallow-argument-mismatch", "-w", "-ffree-line-length-none"]
    finished, report = work.profile(
        *mpirun(mpi, 2), build("waiting/moving.F90", f"mpifort.{mpi}", *flags)
    )
    assert_moving(finished, report, "work::chemistry")
    assert total(report["mpi"], "bytes", "MPI_Irecv") == 60 * 40
    assert [(x["from"], x["to"], x["bytes"]) for x in report["messages"]] == [
        (0, 1, 1240),
        (1, 0, 1240),
    ]
    assert "unknown" not in {row["kind"] for row in report["waits"]}


def test_mpi4py(work, build):
    shutil.copy(PROGRAMS / "waiting/moving.py", work.folder)
    library = build("work_library.c", "gcc", "-shared", "-fPIC")
    command = ["/usr/bin/python3", "moving.py", library]
    assert_moving(*work.profile(*mpirun("openmpi", 2), *command), "chemistry")


@pytest.mark.untimed
def test_a_result_does_not_grow_with_the_run(work, build):
    sizes = []
    for steps in (300, 3000, 30_000):
        profile(work, build, "wave", "mpich", steps, 1e-6)
        sizes.append((work / "profile.eaves").stat().st_size)
    assert max(sizes[1] / sizes[0], sizes[2] / sizes[1]) < 2


def test_sixty_outputs_can_be_told_apart(work, build):
    _, report = profile(work, build, "writers", "mpich", 60, 0.006)
    assert sum(call["work"] == "save" for call in report["calls"]) >= 50
    assert sum(call["name"] == "MPI_Allreduce" for call in report["calls"]) == 120


@needs_root
def test_waits_between_nodes(root_work, build):
    cluster = Cluster(root_work, 2)
    program = build("waiting/wave.c", "mpicc.openmpi", "-w")
    finished = cluster.work.run(
        *cluster.command("openmpi", 2, "outside", program, 12, 0.01, "sleep")
    )
    report = cluster.work.report()
    wait = report["waits"][0]
    assert (wait["kind"], wait["cause"], wait["cause_rank"]) == ("late_sender", "refine", 2)
    assert wait["time_s"] == pytest.approx(float(finished.stdout), rel=0.05)
    between = {(x["from"], x["to"]): x["messages"] for x in report["node_messages"]}
    assert (between["node-a", "node-b"], between["node-a", "node-a"]) == (12, 24)
