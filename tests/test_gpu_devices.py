"""Back ends that run for real on a CPU: PoCL, OpenMP's host device and OpenACC's fallback."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from gpus import BUILD, device_tree, own_commands
from harness import MPIS, PROGRAMS, kinds, line_of, losses, mpirun, named, needs_counting, total

SOURCE = "gpu/opencl.c"


def solve(work, *command, **options):
    """Returns the report of the region, once it is held against the program's own events."""
    work.run("eaves", "run", *command, **options)
    report, (elapsed, commands) = work.report("--region", "solve"), own_commands(work)
    for name, device in {(n, d) for n, d, _ in commands if not n.startswith("to_")}:
        times = [end - start for n, d, (start, end) in commands if (n, d) == (name, device)]
        row = named([row for row in report["kernels"] if row["device"] == device], name)
        assert row["calls"] == len(times)
        assert row["time_s"] == pytest.approx(sum(times), rel=0.02)
        assert row["flops"] is row["bytes"] is None
    for key, value in device_tree(elapsed, commands).items():
        assert report["regions"][0]["efficiency"][key] == pytest.approx(value, abs=0.03), key
    assert report["run"]["complete"]
    return report


def finding(report, kind):
    (found,) = (row for row in report["findings"] if row["kind"] == kind)
    return found


def test_imbalance_between_devices(work, opencl):
    report = solve(work, opencl(), "imbalance")
    assert "GPU 1 has more" in finding(report, "gpu_imbalance")["title"]
    assert [(row["device"], row["kernels"]) for row in report["gpus"]] == [(0, 10), (1, 20)]
    launch = named(report["launches"], "smooth")
    assert (
        re.sub(r":\d+", "", launch["path"]) == "main > imbalance > launch > clEnqueueNDRangeKernel"
    )
    assert launch["line"] == line_of(SOURCE, "launch")
    for gpu in report["gpus"]:
        steps = [row for row in report["gpu_timeline"] if row["device"] == gpu["device"]]
        assert sum(row["computing_s"] for row in steps) == pytest.approx(gpu["computing_s"], 0.01)
    summary = work.run("eaves", "report", "profile").stdout
    assert re.search(r"GPU 1  \|\.+k*K+", summary)
    assert re.search(r"^relax +20 ", summary, re.MULTILINE)
    assert len(summary.splitlines()) <= 40


def test_an_idle_device_names_the_hosts_code(work, opencl):
    report = solve(work, opencl(), "idle")
    assert finding(report, "gpu_idle")["function"] == "host_work"
    region, main = report["regions"][0], report["threads"][0]
    waiting = sum(row["time_s"] for row in report["gpu_calls"])
    assert region["time"]["gpu_s"] == pytest.approx(waiting, rel=1e-3) == main["gpu_s"]
    offload = 1 - waiting / region["elapsed_s"]
    assert region["efficiency"]["device_offload"] == pytest.approx(offload, abs=0.01)
    assert waiting > total(report["kernels"], "time_s", "relax") / 2


def test_copies_that_dominate(work, opencl):
    report = solve(work, opencl(), "copies")
    assert finding(report, "gpu_copies")["function"] == "copies"
    found = {row["name"]: (row["calls"], row["bytes"]) for row in report["copies"]}
    assert found == {"[copy to device]": (20, 640 << 20), "[copy to host]": (20, 320 << 20)}


def test_tiny_kernels_and_needless_waits(work, opencl):
    report = solve(work, opencl(), "tiny")
    assert finding(report, "gpu_tiny_kernels")["line"] == line_of(SOURCE, "launch")
    assert finding(report, "gpu_synchronisation")["line"] == line_of(SOURCE, "wait")


def test_a_busy_device_has_no_finding(work, opencl):
    work.run(opencl(), "busy")  # compiles the kernel, which the device would wait for
    assert not [kind for kind in kinds(solve(work, opencl(), "busy")) if kind.startswith("gpu")]


@pytest.mark.parametrize(("mpi", "scene"), zip(MPIS, ["own_devices", "one_device"], strict=True))
def test_under_mpi(work, opencl, mpi, scene):
    report = solve(work, *mpirun(mpi, 2), opencl(f"mpicc.{mpi}", "-DWITH_MPI"), scene)
    assert [row["ranks"] for row in report["gpus"]] == (["0-1"] if "one" in scene else ["0", "1"])
    (alone,) = work.report("--region", "solve", "--rank", "0")["gpus"]
    own = (work / "commands-0").read_text().splitlines()[1:]
    seconds = sum(int(line.split()[3]) - int(line.split()[2]) for line in own) / 1e9
    assert alone["computing_s"] == pytest.approx(seconds, rel=0.02)


@pytest.mark.untimed
@pytest.mark.parametrize(("ending", "status"), [("exit", 0), ("kill", -signal.SIGKILL)])
def test_what_had_finished_is_kept(work, opencl, ending, status):
    """Its queues ask for no times either."""
    finished, report = work.profile(opencl(), "busy", check=False, ENDING=ending, UNTIMED="1")
    assert finished.returncode == status
    assert {row["name"]: row["calls"] for row in report["kernels"]} == {"relax": 10, "smooth": 1}


@pytest.mark.untimed
def test_no_gpu_leaves_it_alone(work, opencl):
    work.run("eaves", "run", "--no-gpu", opencl(), "busy")
    report = work.report()
    assert report["kernels"] == report["gpu_calls"] == []
    assert report["regions"][0]["efficiency"]["device_offload"] is None


@needs_counting
@pytest.mark.untimed
def test_a_counted_run(work, opencl):
    work.run(opencl(), "copies")
    assert named(work.count(opencl(), "copies")["kernels"], "relax")["calls"] == 20


TALP_KEYS = {
    "gpuParallelEfficiency": "gpu_parallel",
    "gpuLoadBalance": "gpu_load_balance",
    "gpuCommunicationEfficiency": "gpu_communication",
    "gpuOrchestrationEfficiency": "gpu_orchestration",
}


@pytest.mark.parametrize(("scene", "gpus"), [("own_devices", 2), ("one_device", 1)])
def test_talp_with_no_eaves_run(work, opencl, stood_in, scene, gpus):
    program = opencl("mpicc.mpich", "-DWITH_MPI")
    command = [*mpirun("mpich", 2), "env", f"LD_PRELOAD={stood_in.prefix}/lib/libdlb_mpi.so"]
    arguments = "--talp --talp-summary=all --talp-output-file=out.json"
    work.run(*command, program, scene, DLB_ARGS=arguments)
    written = json.loads((work / "out.json").read_text())
    found, (_, commands) = written["Application"]["Global"], own_commands(work)
    assert written["resources"]["numGpus"] == found["numGpus"] == gpus
    expected = device_tree(found["elapsedTime"] / 1e9, commands)
    assert {ours: found[key] for key, ours in TALP_KEYS.items()} == pytest.approx(
        expected, abs=0.03
    )
    busy = sum(end - start for _, _, (start, end) in commands)
    processes = written["Process"]["Global"]
    assert sum(row["gpuUsefulTime"] for row in processes) / 1e9 == pytest.approx(busy, rel=0.02)
    offload = found["usefulTime"] / (found["usefulTime"] + found["gpuRuntimeTime"])
    assert found["deviceOffloadEfficiency"] == pytest.approx(offload, abs=0.006)


@pytest.mark.untimed
def test_talps_format_from_a_result(work, opencl):
    _, report = work.profile(opencl(), "imbalance")
    work.run("eaves", "export", "profile", "--to", "talp", "-o", "out.json")
    found = json.loads((work / "out.json").read_text())["Application"]["solve"]
    ours = named(report["regions"], "solve")["efficiency"]
    for key, name in (TALP_KEYS | {"deviceOffloadEfficiency": "device_offload"}).items():
        assert found[key] == pytest.approx(ours[name], abs=0.006)


def offloaded(work, program, **environment):
    finished, report = work.profile(program, **environment)
    elapsed, inside = map(float, finished.stdout.split())
    calls = [row for row in report["gpu_calls"] if row["function"] == "main"]
    # Starting the runtime lies partly outside its callbacks.
    assert sum(row["time_s"] for row in calls) == pytest.approx(inside, abs=0.1 * elapsed)
    return report


def test_openaccs_fallback_is_the_hosts_work(work, build):
    _, report = work.profile(build("gpu/directives.c", "gcc", "-fopenacc"))
    assert report["gpu_calls"] == []
    assert report["regions"][0]["efficiency"]["parallel"] > 0.99


def test_openacc_through_a_double(work, build):
    report = offloaded(work, build("gpu/acc_double.c"))
    assert named(report["gpu_calls"], "acc compute")["calls"] == 5
    efficiency = report["regions"][0]["efficiency"]
    assert 0 < efficiency["device_offload"] < 1
    assert efficiency["gpu_parallel"] is None


def test_openmp_offload(work, public):
    llvm, libraries = BUILD / "llvm-19/usr/lib/llvm-19", public / "llvm-19"
    libraries.mkdir()
    for folder, pattern in [(llvm / "lib", "libomp*.so.*"), (llvm.parent, "*/libLLVM.so.19*")]:
        for path in folder.glob(pattern):
            shutil.copy(path, libraries)
    (libraries / "libomp.so").symlink_to("libomp.so.5")
    own = ":".join(map(str, [llvm / "lib", *llvm.parent.glob("*-linux-gnu")]))
    target = f"-fopenmp-targets={os.uname().machine}-pc-linux-gnu"
    flags = ["-O2", "-g", "-fopenmp", target, f"-L{llvm}/lib", "-o", public / "target"]
    command = [llvm / "bin/clang", PROGRAMS / "gpu/directives.c", *flags]
    subprocess.run(command, check=True, env=os.environ | {"LD_LIBRARY_PATH": own})
    report = offloaded(work, public / "target", LD_LIBRARY_PATH=str(libraries))
    name = report["kernels"][0]["name"]
    assert name.startswith("omp target in main")
    found = [(row["name"], row["device"], row["calls"]) for row in report["kernels"]]
    assert sorted(found) == [(name, 0, 3), (name, 1, 2)]
    assert total(report["copies"], "bytes", "[copy to device]") == 5 * 8000
    (libraries / "libomp.so").unlink()
    _, report = work.profile(public / "target", LD_LIBRARY_PATH=str(libraries))
    assert "LD_LIBRARY_PATH" in losses(report)[0]
