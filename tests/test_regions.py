"""Regions through the native API, in each language."""

import csv
import io
import json
import shutil

import pytest
from harness import MPIS, PROGRAMS, kinds, losses, mpirun, named, one_line_error, total


def by_name(finished):
    groups = {}
    for row in map(json.loads, finished.stdout.splitlines()):
        groups.setdefault(row["name"], []).append(row)
    return groups


def in_region(work, name, *options):
    return work.report("--region", name, *options)


def hot(report):
    return {
        row["name"] for row in report["functions"] if row["kind"] == "code" and row["self_s"] > 0.03
    }


@pytest.mark.parametrize("mpi", MPIS)
def test_planted_imbalances_with_mpi(work, linked, mpi):
    program = linked("regions.c", f"mpicc.{mpi}", "-DWITH_MPI")
    finished, report = work.profile(*mpirun(mpi, 2), program, "planted")
    assert by_name(finished).keys() == {"ranks", "threads"}
    for name, ranks in by_name(finished).items():
        region = named(report["regions"], name)
        outside = [max(r["elapsed"] for r in ranks) - rank["mpi"] for rank in ranks]
        parallel = sum(r["useful"] for r in ranks) / sum(2 * r["elapsed"] for r in ranks)
        assert region["calls"] == 8
        assert region["efficiency"]["parallel"] == pytest.approx(parallel, abs=0.02)
        balance = sum(outside) / 2 / max(outside)
        assert region["efficiency"]["mpi_load_balance"] == pytest.approx(balance, abs=0.02)
        for rank in ranks:
            own = named(work.report("regions", "--rank", rank["rank"])["regions"], name)
            reported = [
                own["calls"],
                own["elapsed_s"],
                own["time"]["useful_s"],
                own["efficiency"]["parallel"],
            ]
            assert rank["queried"] == pytest.approx(reported, rel=1e-3)

    lost = [region["lost_s"] for region in report["regions"][1:]]
    assert lost == sorted(lost, reverse=True)
    assert finished.stderr.index("\nRegion ") < finished.stderr.index("\nranks ")
    assert named(report["regions"], "around MPI")["elapsed_s"] > report["regions"][0]["elapsed_s"]
    assert not [warning for warning in report["warnings"] if "Region" in warning]

    ranks = in_region(work, "ranks")
    assert hot(ranks) == {"by_ranks"}
    assert [(site["name"], site["calls"]) for site in ranks["mpi"]] == [("MPI_Barrier", 8)]
    assert ranks["findings"][kinds(ranks).index("rank_imbalance")]["function"] == "by_ranks"
    assert "thread_imbalance" not in kinds(ranks)
    assert "MPI_Init" in {site["name"] for site in in_region(work, "around MPI")["mpi"]}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_every_view_is_cut_to_the_region(work, linked, compiler):
    finished, _ = work.profile(linked("regions.c", compiler), "planted")
    (own,), report = by_name(finished)["threads"], in_region(work, "threads")
    parallel = own["useful"] / 2 / own["elapsed"]
    assert report["regions"][0]["efficiency"]["parallel"] == pytest.approx(parallel, abs=0.02)
    assert hot(report) == {"by_threads"}
    assert kinds(report)[0] == "thread_imbalance"
    main, worker = report["threads"]
    assert main["useful_s"] + worker["useful_s"] == pytest.approx(own["useful"], abs=0.02)
    assert [main["lifetime_s"], worker["lifetime_s"]] == pytest.approx(
        [own["elapsed"]] * 2, abs=0.01
    )
    assert [main["useful_cpu_s"], worker["useful_cpu_s"]] == pytest.approx([0.12, 0.36], abs=0.05)
    misspelt = work.run("eaves", "report", "profile", "--region", "Thraeds", check=False)
    one_line_error(misspelt, 1, 'did you mean "threads"', "Global, ranks, threads")


def balance_of(ranks):
    elapsed = max(whole for _, whole in ranks)
    outside = [elapsed - (whole - worked) for worked, whole in ranks]
    return sum(outside) / 2 / max(outside)


@pytest.mark.parametrize("mpi", MPIS)
def test_fortran(work, linked, mpi):
    program = linked("regions.f90", f"mpifort.{mpi}")
    finished, report = work.profile(*mpirun(mpi, 2), program)
    rows = [line.split() for line in finished.stdout.splitlines()]
    for name in ("uneven", "even"):
        expected = balance_of([(float(a), float(b)) for its, a, b in rows if its == name])
        efficiency = named(report["regions"], name)["efficiency"]
        assert efficiency["mpi_load_balance"] == pytest.approx(expected, abs=0.02)
    assert named(report["regions"], "late")["calls"] == 2
    assert not [warning for warning in report["warnings"] if "Region" in warning]


def test_fortran_stop_with_a_region_open(work, linked):
    _, report = work.profile(linked("regions.f90", "mpifort.mpich"), "stop")
    assert report["run"]["complete"]
    assert named(report["regions"], "late")["elapsed_s"] > 0
    assert 'Region "late" was still open at exit, and closed there.' in report["warnings"]


def test_python_installed_with_pip(work):
    work.run("cp", "-r", work.run("eaves", "config", "--python-package").stdout.strip(), "package")
    options = ["--no-build-isolation", "--no-index", "--target", "site"]
    work.run("/usr/bin/python3", "-m", "pip", "install", *options, "./package")
    shutil.copy(PROGRAMS / "regions.py", work.folder)
    command = [*mpirun("openmpi", 2), "/usr/bin/python3", "regions.py"]
    assert json.loads(work.run(*command, PYTHONPATH="site").stdout)[0]["queried"] is None
    finished, report = work.profile(*command, PYTHONPATH="site")
    ranks = json.loads(finished.stdout)
    for name in ("uneven", "even"):
        expected = balance_of([rank["own"][name] for rank in ranks])
        efficiency = named(report["regions"], name)["efficiency"]
        assert efficiency["mpi_load_balance"] == pytest.approx(expected, abs=0.02)
    reported = in_region(work, "uneven", "--rank", 0)["regions"][0]["efficiency"]
    assert ranks[0]["queried"]["parallel"] == pytest.approx(reported["parallel"], rel=1e-3)
    assert ranks[0]["queried"]["omp_parallel"] is reported["omp_parallel"] is None
    assert named(report["regions"], "failing")["calls"] == 2
    assert not [warning for warning in report["warnings"] if "Region" in warning]


def test_a_library_s_threads_are_in_the_region(work):
    script = "import eaves, numpy\na = numpy.ones((2000, 2000))\nwith eaves.region('matmul'): a @ a"
    package = work.run("eaves", "config", "--python-package").stdout.strip()
    work.profile("/usr/bin/python3", "-Bc", script, PYTHONPATH=package, OPENBLAS_NUM_THREADS="2")
    main, helper = in_region(work, "matmul")["threads"]
    assert helper["cpu_s"] > main["cpu_s"] / 3


@pytest.mark.untimed
def test_the_scope_guard_through_cmake_and_pkg_config(work):
    work.user = None
    (work / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(user CXX)\n"
        "find_package(eaves 0.1 REQUIRED)\n"
        f"add_executable(user {PROGRAMS}/scope.cpp)\ntarget_link_libraries(user eaves::eaves)\n"
    )
    work.run("sh", "-c", f"cmake -B out -D CMAKE_PREFIX_PATH={work.prefix} && cmake --build out")
    script = f"g++ -std=c++11 {PROGRAMS}/scope.cpp $(pkg-config --cflags --libs eaves)"
    work.run("sh", "-c", script, PKG_CONFIG_PATH=f"{work.prefix}/lib/pkgconfig")
    for program in ("out/user", "./a.out"):
        work.run(program)
        _, report = work.profile(program)
        assert (named(report["regions"], "guarded")["calls"], losses(report)) == (3, [])


def test_recursion_overlap_and_reset(work, linked):
    finished, report = work.profile(linked("regions.c"), "shapes")
    assert by_name(finished).keys() == {"recursive", "first", "second", "reset"}
    for name, (own,) in by_name(finished).items():
        region = named(report["regions"], name)
        assert region["elapsed_s"] == pytest.approx(own["elapsed"], abs=0.01)
        assert region["calls"] == (5 if name == "recursive" else 1)
    assert hot(in_region(work, "first")) == {"set_up", "by_ranks"}
    assert hot(in_region(work, "second")) == {"by_ranks", "by_threads"}
    after_reset = named(in_region(work, "reset")["functions"], "set_up")
    assert after_reset["total_s"] == pytest.approx(0.05, abs=0.02)


@pytest.mark.untimed
def test_too_many_resets_get_a_warning(work, linked):
    source = work / "resets.c"
    source.write_text(
        """#include <eaves.h>
        void visit(const char *name, int resets) {
            while (resets--) eaves_region_reset(eaves_region_get(name));
            eaves_region_begin(name), eaves_region_end(name); }
        int main() { visit("within", 64), visit("beyond", 65); }"""
    )
    (warning,) = losses(work.profile(linked(str(source)))[1])
    assert '"beyond" was reset over 64 times' in warning


def test_each_thread_has_its_own_row(work, linked):
    work.profile(linked("regions.c"), "own_threads")
    report = in_region(work, "work")
    assert [row["cpu_s"] for row in report["threads"]] == pytest.approx(
        [0.1, 0.2, 0.3, 0.4], abs=0.025
    )
    assert [row["calls"] for row in report["threads"]] == [1] * 4
    region = report["regions"][0]
    assert region["elapsed_s"] == pytest.approx(max(row["lifetime_s"] for row in report["threads"]))
    assert (region["calls"], region["efficiency"]["parallel"]) == (4, None)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--include-regions", " first , re* ,"],
            {"first", "recursive", "reset", "reset, and more"},
        ),
        (["--exclude-regions", "re*,second"], {"first"}),
        (
            ["--include-regions", "re*", "--exclude-regions", "reset"],
            {"recursive", "reset, and more"},
        ),
    ],
)
def test_include_and_exclude(work, linked, options, expected):
    work.run("eaves", "run", *options, linked("regions.c"), "shapes")
    assert {region["name"] for region in work.report()["regions"]} == expected | {"Global"}


def test_misuse(work, linked):
    finished, report = work.profile(linked("regions.c"), "misuse")
    assert finished.stdout == "-1 0 0 -1 -1 -1 -1 -2 -2 -2 -4 0 1 77 42\n"
    assert work.run(linked("regions.c"), "misuse").stdout == "0 0 0 0 0 0 0 0 0 0 -4 1 0 77 42\n"
    for words in (
        "null, empty or over 4096",
        '"never begun" was ended',
        "and 1 more were still open",
    ):
        assert sum(words in warning for warning in report["warnings"]) == 1
    assert named(report["regions"], "x" * 4096)["calls"] == 1
    assert "\x1b" not in finished.stderr
    assert hot(in_region(work, b'="quoted",\n\xff\x1b[2J')) == {"set_up"}
    table = work.run("eaves", "report", "profile", "regions", "--format", "csv").stdout
    assert '\'="quoted",\\x0a\\xff\\x1b[2J' in [
        row["name"] for row in csv.DictReader(io.StringIO(table))
    ]
    exported = json.loads(work.run("eaves", "export", "profile", "--to", "talp").stdout)
    assert '="quoted",\n\\xff\x1b[2J' in exported["Application"]


def test_a_count_past_the_limit(work, linked):
    finished = work.run("eaves", "run", linked("regions.c"), "too_many")
    assert finished.stdout == "10 -3\n"
    assert "More in the regions view: 9999" in finished.stderr
    assert "over 500000 regions" in finished.stderr
    assert len(finished.stderr.splitlines()) <= 40


def test_ten_million_visits_and_one_instant(work, linked):
    _, report = work.profile(linked("regions.c"), "ten_million")
    assert named(report["regions"], "tiny")["calls"] == 10_000_000
    assert report["run"]["overhead_s"] > 0
    assert (work / "profile.eaves").stat().st_size < 200_000
    text = work.run("eaves", "report", "profile", "--region", "instant").stdout
    assert not {"nan", "-nan", "inf"} & set(text.replace("%", " ").split())
    assert in_region(work, "instant")["regions"][0]["calls"] == 1


def test_handles_survive_a_fork(work, linked):
    _, report = work.profile(linked("regions.c"), "forked")
    assert named(report["regions"], "both")["calls"] == 3
    assert total(in_region(work, "both")["functions"], "total_s", "set_up") == pytest.approx(
        0.1, abs=0.03
    )
