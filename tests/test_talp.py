"""Programs and job scripts that were written for TALP."""

import csv
import json
import os
import re
import signal
from pathlib import Path

import pytest
from harness import MPIS, PROGRAMS, ROOT, mpirun, named, wait_until

APPLICATION = """numCpus numOmpThreads numMpiRanks numNodes avgCpus numGpus cycles instructions
    numMeasurements numMpiCalls numOmpParallels numOmpTasks numGpuRuntimeCalls elapsedTime
    usefulTime mpiTime mpiWorkerIdleTime
    ompLoadImbalanceTime ompSchedulingTime ompSerializationTime gpuRuntimeTime minMpiNormdProc
    minMpiNormdNode gpuUsefulTime gpuCommunicationTime maxGpuUsefulTime maxGpuActiveTime
    parallelEfficiency mpiParallelEfficiency mpiCommunicationEfficiency mpiLoadBalance
    mpiLoadBalanceIn mpiLoadBalanceOut ompParallelEfficiency ompLoadBalance ompSchedulingEfficiency
    ompSerializationEfficiency deviceOffloadEfficiency gpuParallelEfficiency gpuLoadBalance
    gpuCommunicationEfficiency gpuOrchestrationEfficiency"""
PROCESS = """rank pid nodeId hostname cpuset numCpus numOmpThreads avgCpus cycles instructions
    numMeasurements
    numResets numMpiCalls numOmpParallels numOmpTasks numGpuRuntimeCalls elapsedTime usefulTime
    mpiTime mpiWorkerIdleTime ompLoadImbalanceTime ompSchedulingTime ompSerializationTime
    gpuRuntimeTime gpuUsefulTime gpuCommunicationTime"""
REGIONS = ["Global", "never started", 'rank "0" only\\xff', "step"]


class Talp:
    def __init__(self, work, build):
        self.work, self.build = work, build
        self.prefix = work.run("eaves", "config", "--compat-prefix").stdout.strip()
        self.lib = f"{self.prefix}/lib"

    def linked(self, source, compiler="gcc", *flags):
        own = [f"-I{self.prefix}/include", f"-L{self.lib}", f"-Wl,-rpath,{self.lib}"]
        return self.build(source, compiler, *flags, *own, "-Wl,--as-needed", "-ldlb")

    def command(self, mpi="mpich", *flags):
        program = self.linked("talp_job.c", f"mpicc.{mpi}", "-DWITH_MPI", *flags)
        return [*mpirun(mpi, 2), "env", f"LD_PRELOAD={self.lib}/libdlb_mpi.so", program]

    def run(self, arguments, *command, **options):
        return self.work.run(*(command or self.command()), DLB_ARGS=arguments, **options)

    def read(self, name="out.json"):
        return json.loads((self.work / name).read_text())


@pytest.fixture
def talp(work, build):
    return Talp(work, build)


def own_parallel(finished, threads):
    ranks = [json.loads(line) for line in finished.stdout.splitlines()]
    return ranks, sum(r["useful"] for r in ranks) / sum(threads * r["elapsed"] for r in ranks)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("threads", [1, 2])
def test_preload_alone_gives_talps_json(talp, mpi, threads):
    command = talp.command(mpi, *["-fopenmp"] * (threads - 1))
    finished = talp.run("--talp --talp-summary=all --talp-output-file=out.json", *command)
    (ranks, parallel), found = own_parallel(finished, threads), talp.read()
    assert list(found) == ["dlbVersion", "timestamp", "resources", "Application", "Process"]
    assert found["resources"] == {
        "numCpus": min(2 * threads, os.cpu_count()),
        "numNodes": 1,
        "numMpiRanks": 2,
        "numGpus": 0,
    }
    assert list(found["Application"]) == list(found["Process"]) == REGIONS
    step = found["Application"]["step"]
    assert list(step) == APPLICATION.split()
    assert [list(row) for row in found["Process"]["step"]] == [PROCESS.split()] * 2
    assert step["parallelEfficiency"] == pytest.approx(parallel, abs=0.02)  # no double count
    assert (step["numMeasurements"], step["numMpiCalls"], step["numOmpParallels"]) == (
        10,
        10,
        10 * (threads - 1),
    )
    assert found["Application"]["Global"]["numMpiCalls"] == 2 * 8
    assert set(found["Application"]["never started"].values()) == {0}
    assert [row["numOmpThreads"] for row in found["Process"][REGIONS[2]]] == [threads, 0]
    assert step["mpiWorkerIdleTime"] == pytest.approx((threads - 1) * step["mpiTime"], rel=0.01)
    useful = [row["usefulTime"] for row in found["Process"]["step"]]
    for rank in ranks:
        assert (rank["cpus"], rank["on_node"]) == (2 * threads, 2)
        assert rank["parallel"] == pytest.approx(step["parallelEfficiency"], abs=0.0051)
        assert rank["node_balance"] == pytest.approx(sum(useful) / 2 / max(useful), abs=1e-4)
    assert len(finished.stderr.splitlines()) == 1
    assert [path.name for path in talp.work.folder.iterdir()] == ["out.json"]


def test_the_report_on_stderr(talp):
    report = talp.run(
        "--talp --talp-summary=pop-metrics:process", *talp.command("mpich", "-fopenmp")
    ).stderr
    lines = [re.fullmatch(r"DLB\[[\w.-]+:\d+\]: (.*)", line)[1] for line in report.splitlines()]
    shapes = [re.sub(r"\d+\.\d\d$|[\d.]+ m?s$", "N", line) for line in lines]
    assert lines[0].startswith("dlb 3.7.0")
    assert shapes[1:17] == [
        "############### Monitoring Region POP Metrics ################",
        "### Name:                                     Global",
        "### Elapsed Time:                             N",
        "### Parallel efficiency:                      N",
        "###  - MPI Parallel efficiency:               N",
        "###     - Communication efficiency:           N",
        "###     - Load Balance:                       N",
        "###        - In:                              N",
        "###        - Out:                             N",
        "###  - OpenMP Parallel efficiency:            N",
        "###     - Load Balance:                       N",
        "###     - Scheduling efficiency:              N",
        "###     - Serialization efficiency:           N",
        "############### Monitoring Region POP Metrics ################",
        "### Name:                                     never started",
        "###                        No data                        ###",
    ]
    assert lines.count("################# Monitoring Region Summary ##################") == 8


def test_csv_and_text_files(talp):
    for _ in range(2):
        talp.run(
            "--talp --talp-summary=pop-metrics,process,node --talp-output-file=new/%j-%%.csv",
            JOB_ID="9",
        )
    tables = {
        kind: list(csv.reader((talp.work / f"new/9-%-{kind}.csv").open()))
        for kind in ("pop", "process", "node")
    }
    omitted = {
        "numOmpThreads",
        "mpiWorkerIdleTime",
        "numGpus",
        "gpuUsefulTime",
        "gpuCommunicationTime",
        "maxGpuUsefulTime",
        "maxGpuActiveTime",
    }
    assert tables["pop"][0] == ["name", *(key for key in APPLICATION.split() if key not in omitted)]
    assert [row[0] for row in tables["pop"][1:]] == REGIONS * 2
    assert [(len(rows), {len(row) for row in rows}) for rows in tables.values()] == [
        (9, {36}),
        (17, {25}),
        (5, {8}),
    ]
    talp.run("--talp --talp-output-file=out.txt")
    text = (talp.work / "out.txt").read_text()
    assert text.startswith("###################### TALP Common Data ######################\n")
    assert "\n### Number of MPI calls:                       10\n" in text


def test_partial_output_and_the_older_model(talp):
    talp.run("--talp --talp-partial-output=YES --talp-model=hybrid-v1 --talp-output-file=out.json")
    parts = sorted(talp.work.folder.iterdir())
    assert len(parts) == 2
    for path in parts:
        found = talp.read(path.name)
        assert path.name == "out_{hostname}_{pid}.partial.json".format(**found["processInfo"])
        assert found["resources"]["numMpiRanks"] == 0
        step = found["Application"]["step"]
        expected = step["usefulTime"] / (step["usefulTime"] + step["mpiTime"])
        assert step["mpiParallelEfficiency"] == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize(
    ("arguments", "measured", "threads", "mpi_calls"),
    [
        ("--talp=mpi", ["Global", REGIONS[2], "step"], 2, 10),
        ("--talp --no-ompt --talp-openmp", ["Global", REGIONS[2], "step"], 2, 10),
        ("--talp=omp,cuda --talp-region-select=step", ["step"], 4, 0),
        ("\t--talp\r\n--talp-region-select=include:GLOBAL,step ", ["Global", "step"], 4, 10),
        ("--talp=mpi:openmp --talp-region-select=exclude:global", [REGIONS[2], "step"], 4, 10),
    ],
)
def test_components_and_selection(talp, arguments, measured, threads, mpi_calls):
    finished = talp.run(
        f"{arguments} --quiet --talp-output-file=out.json", *talp.command("mpich", "-fopenmp")
    )
    regions = talp.read()["Application"]
    assert [name for name, region in regions.items() if region["elapsedTime"]] == measured
    step = regions["step"]
    assert (step["numOmpThreads"], step["numMpiCalls"]) == (
        threads,
        mpi_calls,
    )
    assert finished.stderr == ""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp_alone(talp, compiler):
    program = talp.build("imbalance.c", compiler, "-fopenmp")
    command = ["env", f"LD_PRELOAD={talp.lib}/libdlb.so", program, 0.04, 0.04, 0, 2]
    own = json.loads(talp.run("--talp --talp-output-file=out.json", *command).stdout)
    found = talp.read()
    assert "processInfo" in found
    region = found["Application"]["Global"]
    elapsed = region["elapsedTime"] / 1e9
    assert own["elapsed"] - 0.001 < elapsed < own["elapsed"] + 0.2
    expected = (own["useful"] + elapsed - own["elapsed"]) / 2 / elapsed
    assert region["parallelEfficiency"] == pytest.approx(expected, abs=0.02)


def test_auto_init_and_staying_off(talp):
    command = ["env", f"LD_PRELOAD={talp.lib}/libdlb.so", talp.build("guest.c"), "children"]
    assert talp.run("--talp", *command).stderr == ""
    assert talp.run("--talp=none", *command, DLB_AUTO_INIT="1").stderr == ""
    assert (
        "Parallel efficiency" in talp.work.run(*command, LB_ARGS="--talp", DLB_AUTO_INIT="1").stderr
    )
    assert talp.run("").stderr == ""
    assert talp.run("--talp --silent").stderr == ""


def test_misspelt_flags(talp):
    warnings = talp.run(
        "--tapl --talp-sumary=all --talp-model=hybrid-v22 --lewi --ompt=maybe"
    ).stderr.splitlines()
    expected = [
        "mean --talp?",
        "mean --talp-summary?",
        "mean hybrid-v2?",
        "lends no CPUs",
        "yes or no",
    ]
    assert [words in line for words, line in zip(expected, warnings, strict=True)] == [True] * 5


def test_a_file_that_cannot_be_written(talp):
    report = talp.run("--talp --talp-output-file=/proc/none/out.json").stderr
    assert "cannot write /proc/none/out.json" in report
    assert list(json.loads(report[report.index("{") :])["Application"]) == REGIONS


def test_the_rules(talp):
    finished = talp.work.run(
        talp.linked("talp_rules.c", "gcc", "-Werror=incompatible-pointer-types")
    )
    assert finished.stdout == "checked\n"
    assert re.search(r"Summary #+\n.*Name: +b\n.*Elapsed Time: +[\d.]+ m?s\n", finished.stderr)
    assert re.search(r"deselected\n.*No data", finished.stderr)
    assert 'region "left open" is still open' in finished.stderr


@pytest.mark.parametrize("form", ["-ffixed-form", "-ffree-form"])
def test_fortran(talp, form):
    finished = talp.work.run(talp.linked("talp_user.f", "gfortran", form))
    assert " ".join(finished.stdout.split()) == "Region 1 1 T 176 384 184 1 1"


@pytest.mark.untimed
def test_cmake(talp):
    work = talp.work
    work.user = None
    (work / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(user C)\nfind_package(DLB 3.5 REQUIRED)\n"
        f"add_executable(user {PROGRAMS}/talp_rules.c)\ntarget_link_libraries(user DLB::DLB)\n"
    )
    work.run("sh", "-c", f"cmake -B out -D CMAKE_PREFIX_PATH={talp.prefix} && cmake --build out")
    assert work.run("out/user").stdout == "checked\n"


def python(talp, script, *front, **options):
    return talp.work.run(
        *front, "/usr/bin/python3", "-Bc", script, PYTHONPATH=f"{talp.lib}/python", **options
    )


def test_python_modules_lie_where_dlb_puts_them(talp):
    script = "import dlb; print(dlb.DLB_GLOBAL_REGION_NAME)"
    folder = f"{talp.lib}/python3.11/site-packages"
    assert "Global" in talp.work.run("/usr/bin/python3", "-Bc", script, PYTHONPATH=folder).stdout


def test_python(talp):
    script = """
import ctypes, dlb, warnings
try:
    dlb.DLB_MonitoringRegionStart(dlb.DLB_GLOBAL_REGION)
except dlb.DLBError as error:
    print(error.code == dlb.DLB_ERR_NOTALP == -16)
dlb.DLB_Init(0, None, "--talp")
handle = dlb.DLB_MonitoringRegionRegister("Region 1")
dlb.DLB_MonitoringRegionStart(handle)
with warnings.catch_warnings(record=True) as caught:
    dlb.DLB_MonitoringRegionStart(handle)
dlb.DLB_MonitoringRegionStop(dlb.DLB_LAST_OPEN_REGION)
print(caught[0].category.__name__, handle.contents.name.decode(), handle.contents.num_measurements)
print(*map(ctypes.sizeof, [dlb.dlb_monitor_t, dlb.dlb_pop_metrics_t, dlb.dlb_node_metrics_t]))
dlb.DLB_Finalize()"""
    finished = python(talp, script)
    assert finished.stdout == "True\nDLBWarning Region 1 1\n176 384 184\n"
    assert "Region 1" in finished.stderr


def test_python_with_mpi(talp):
    script = """
from mpi4py import MPI
import dlb_mpi, time
handle = dlb_mpi.DLB_MonitoringRegionRegister("step")
dlb_mpi.DLB_MonitoringRegionStart(handle)
time.sleep(0.2 * MPI.COMM_WORLD.rank)
MPI.COMM_WORLD.Barrier()
metrics = dlb_mpi.DLB_TALP_CollectPOPMetrics(handle)
assert metrics.num_mpi_ranks == 2 and metrics.mpi_time > 0.1e9 and metrics.mpi_load_balance < 0.9"""
    front = [*mpirun("openmpi", 2), "env", f"LD_PRELOAD={talp.lib}/libdlb_mpi.so"]
    assert "step" in python(talp, script, *front, DLB_ARGS="--talp").stderr


OBSERVER = """
import dlb, json
dlb.DLB_TALP_Attach()
pids = dlb.DLB_TALP_GetPidList(10)
seen = {"pids": len(pids), "cpus": dlb.DLB_TALP_GetNumCPUs()}
seen["capped"] = len(dlb.DLB_TALP_GetPidList(1))
if pids:
    seen["seconds"] = [sum(dlb.DLB_TALP_GetTimes(pid)) for pid in pids]
    seen["useful"] = [times.useful_time for times in dlb.DLB_TALP_GetNodeTimes("step", 10)]
    seen["balance"] = dlb.DLB_TALP_QueryPOPNodeMetrics("step").load_balance
for call in (lambda: dlb.DLB_TALP_GetTimes(1), lambda: dlb.DLB_TALP_QueryPOPNodeMetrics("none")):
    try:
        call()
    except dlb.DLBError as error:
        seen.setdefault("errors", []).append(error.code)
dlb.DLB_TALP_Detach()
print(json.dumps(seen))"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_reading_another_process_and_killing_it(talp, number):
    work, key = talp.work, f"--shm-key={talp.work.folder.name}"
    arguments = f"--talp --talp-external-profiler {key} --talp-output-file=out.json"
    job = work.start(*talp.command(), "forever", DLB_ARGS=arguments)
    wait_until((work / "ready").exists)
    seen = json.loads(python(talp, OBSERVER, DLB_ARGS=key).stdout)
    assert (seen["pids"], seen["capped"], seen["cpus"], seen["errors"]) == (
        2,
        1,
        os.cpu_count(),
        [-6, -11],
    )
    assert all(0.3 < seconds < 60 for seconds in seen["seconds"])
    assert seen["balance"] == pytest.approx(sum(seen["useful"]) / 2 / max(seen["useful"]), abs=0.05)
    assert json.loads(python(talp, OBSERVER, DLB_ARGS="--shm-key=other").stdout)["pids"] == 0

    job.send_signal(number)
    work.finish(job)
    wait_until(lambda: not work.shared_memory())
    found = talp.read()
    assert found["incomplete"]
    assert found["resources"]["numMpiRanks"] == 2
    assert found["Application"]["step"]["numMeasurements"] >= 10


def test_an_exit_without_finalize_still_reports(talp):
    program = talp.linked("talp_job.c", "mpicc.mpich", "-DWITH_MPI")
    finished = talp.run(
        "--talp", "env", f"LD_PRELOAD={talp.lib}/libdlb_mpi.so", program, "no_finalize"
    )
    assert re.search(r"Name: +step", finished.stderr)


@pytest.mark.parametrize("with_talp", [False, True])
def test_under_eaves_run_regions_get_hotspots(talp, with_talp):
    command = talp.command("openmpi", "-fopenmp")
    settings = {"DLB_ARGS": "--talp --talp-output-file=out.json"} if with_talp else {}
    finished, report = talp.work.profile(
        *(command if with_talp else command[:-3] + command[-1:]), **settings
    )
    ranks, parallel = own_parallel(finished, 2)
    assert report["run"]["unseen"] is None, report["warnings"]
    efficiency = named(report["regions"], "step")["efficiency"]
    assert efficiency["parallel"] == pytest.approx(parallel, abs=0.02)
    assert ranks[0]["parallel"] == pytest.approx(efficiency["parallel"], abs=1e-3)
    assert ranks[0]["balance"] == pytest.approx(efficiency["mpi_load_balance"], abs=1e-3)
    assert ranks[0]["on_node"] == 2
    assert named(talp.work.report("--region", "step")["functions"], "crunch")["self_s"] > 1
    assert ("DLB[" in finished.stderr) == with_talp

    talp.work.run("eaves", "export", "profile.eaves", "--to", "talp", "-o", "exported.json")
    exported = talp.read("exported.json")["Application"]
    assert exported["step"]["parallelEfficiency"] == pytest.approx(
        efficiency["parallel"], abs=0.0051
    )
    if with_talp:
        assert exported["step"] == pytest.approx(
            talp.read()["Application"]["step"], rel=1e-3, abs=0.011
        )


# It downloads each badge. Here a badge holds the address that it would have come from.
OFFLINE_TALP_PAGES = """
import io, urllib.request
urllib.request.urlopen = lambda request: io.BytesIO(request.full_url.encode())
from talp_pages.talp import main
main()"""


@pytest.mark.untimed
def test_talp_pages_builds_its_report(talp):
    work = talp.work
    program = talp.build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    for ranks in (1, 2):
        work.run("eaves", "run", *mpirun("mpich", ranks), program, 0, 0.02, 2, 0)
        work.run("eaves", "export", "profile", "--to", "talp", "-o", f"runs/exported/{ranks}.json")
    talp.run("--talp --talp-output-file=runs/preloaded/2.json")
    work.user = None
    python = Path(os.environ.get("EAVES_BUILD", ROOT / "build")) / "test-tools/bin/python"
    work.run(python, "-c", OFFLINE_TALP_PAGES, "ci-report", "-i", "runs", "-o", "site")
    pages = "".join(path.read_text() for path in (work / "site").rglob("*.html"))
    assert "exported" in pages
    assert "preloaded" in pages
    badges = [path.read_text() for path in (work / "site").rglob("*.svg")]
    efficiency = talp.read("runs/preloaded/2.json")["Application"]["Global"]["parallelEfficiency"]
    assert any(str(efficiency) in badge for badge in badges)
