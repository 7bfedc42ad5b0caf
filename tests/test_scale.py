"""Large jobs: real ranks on several hosts, and made-up node files whose detail is pooled."""

import json
import shutil

import pytest
from cluster import Cluster
from gpus import BUILD
from harness import mpirun, named, needs_counting, needs_root, one_line_error, total

pytestmark = pytest.mark.untimed

# Holding the claim keeps eaves from merging, so that the node file stays.
KEEP_NODE_FILE = ["sh", "-c", 'mkdir "$(echo real.eaves.d/*)/claim-0"; exec "$@"', "sh"]
NODES, RANKS_OF_NODE, SLOW_RANK = 20, 40, 777
RANKS = NODES * RANKS_OF_NODE


@needs_root
def test_64_ranks_on_8_hosts(root_work, build):
    cluster = Cluster(root_work, 8)
    program = build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI")
    command = cluster.command("openmpi", 8, "outside", program, 0, 0.004, 0.02, 0)
    finished = root_work.run(*command, OMPI_MCA_mpi_yield_when_idle="1", timeout=300)
    report = root_work.report()
    assert [report["run"][key] for key in ("ranks", "nodes", "complete")] == [64, 8, True]
    assert [row["node"] for row in report["ranks"][:64:8]] == cluster.hosts
    assert named(report["mpi"], "MPI_Barrier")["calls"] == 5 * 64
    own = [json.loads(line) for line in finished.stdout.splitlines()]
    barriers = total(report["mpi"], "time_s", "MPI_Barrier")
    assert barriers == pytest.approx(sum(rank["mpi"] for rank in own), rel=0.02)
    assert cluster.leftovers() == []


@pytest.fixture
def merged(work, build):
    """merged(name, limit) merges the same large job, and pools it if it is above that limit."""
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    job = [*mpirun("mpich", 2), program, 0.01, 0.02, 1, 0]
    work.run("eaves", "run", "-o", "real", *KEEP_NODE_FILE, *job)
    (real,) = work.folder.glob("real.eaves.d/*/node-*")
    enlarge = shutil.copy(BUILD / "bin/enlarge", work.folder)

    def merge(name, limit):
        work.run("mkdir", "-p", f"{name}.eaves.d/1")
        work.run(enlarge, real, f"{name}.eaves.d/1", NODES, RANKS_OF_NODE)
        work.run("eaves", "report", name, EAVES_POOL_ABOVE=str(limit))
        return work.report(result=name)

    return merge


def figures(rows, *keys):
    return {(row["name"], key): total(rows, key, row["name"]) for row in rows for key in keys}


def test_pools_keep_every_sum_and_each_ranks_times(work, merged):
    whole, pooled = merged("whole", RANKS), merged("pooled", RANKS - 1)
    assert len(pooled["threads"]) < len(whole["threads"]) / 3
    assert ["pooled" in r["warning_codes"] for r in (whole, pooled)] == [False, True]
    assert pooled["regions"] == whole["regions"]
    for key in ("ranks", "nodes", "processes", "samples", "cpu_s", "complete"):
        assert pooled["run"][key] == pytest.approx(whole["run"][key]), key
    for table, keys in [
        ("functions", ["self_s", "total_s", "samples"]),
        ("mpi", ["calls", "time_s", "min_s", "max_s"]),
    ]:
        assert figures(pooled[table], *keys) == pytest.approx(figures(whole[table], *keys))
    for ours, theirs in zip(pooled["ranks"][:RANKS], whole["ranks"], strict=False):
        assert ours | {"cpu_s": None} == theirs | {"cpu_s": None}
    assert pooled["findings"][0]["title"] == whole["findings"][0]["title"]


def test_a_pooled_rank_is_shown_as_if_it_were_not(work, merged):
    merged("whole", RANKS)
    report = merged("large", 100)
    assert "pooled" in report["warning_codes"]
    inside = next(row["rank"] for row in report["ranks"] if row["cpu_s"] is None)
    # The range cuts two pools, and holds others whole.
    for ranks in (inside, SLOW_RANK, f"{inside + 1}-{inside + 50}"):
        ours, theirs = (work.report("--rank", ranks, result=name) for name in ("large", "whole"))
        assert named(ours["functions"], "solve")["samples"] > 0
        for table, keys in [("functions", ["self_s", "total_s"]), ("mpi", ["calls", "max_s"])]:
            assert figures(ours[table], *keys) == pytest.approx(figures(theirs[table], *keys))
        assert "part_of_pool" not in ours["warning_codes"]
    for view in ("top-down", "timeline"):
        ours, theirs = (
            work.run("eaves", "report", name, view, "--rank", inside) for name in ("large", "whole")
        )
        assert ours.stdout == theirs.stdout
    work.run("eaves", "report", "large", "--rank", inside, "--format", "html", "-o", "one.html")
    work.run("eaves", "export", "large", "--rank", inside, "--to", "perfetto", "-o", "one.trace")
    work.run("eaves", "report", "large", "--format", "html", "-o", "large.html")
    for form in ("folded", "pprof", "perfetto", "talp"):
        work.run("eaves", "export", "large", "--to", form, "-o", f"{form}.json")
    assert len(json.loads((work / "talp.json").read_text())["Process"]["Global"]) == RANKS


@needs_counting
def test_work_is_not_joined_to_pools(work, build, merged):
    merged("large", 100)
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    work.count(*mpirun("mpich", 2), program, 0, 0.001, 0, 0)
    one_line_error(
        work.run("eaves", "join", "large", "profile", "-o", "both", check=False),
        1,
        "EAVES_POOL_ABOVE",
    )


def test_a_limit_that_is_no_number_costs_no_result(work):
    _, report = work.profile("true", EAVES_POOL_ABOVE="many")
    assert any("EAVES_POOL_ABOVE was ignored" in text for text in report["warnings"])
