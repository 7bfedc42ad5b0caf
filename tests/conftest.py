"""Fixtures. The tests use an installed copy of eaves that has been moved, as a user's might be."""

import contextlib
import functools
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from browsing import Reader
from gpus import POCL
from harness import EMULATION, INPUTS, NOBODY, PROGRAMS, ROOT, Workspace, mpirun, wait_until
from playwright.sync_api import sync_playwright

ORDINARY_USER = NOBODY if os.geteuid() == 0 else None
BUILD = Path(os.environ.get("EAVES_BUILD", ROOT / "build")).resolve()
KEPT_ROOFS = BUILD / "test-roofs"


@pytest.fixture(scope="session")
def public():
    """A folder that another user can read, which pytest's own is not."""
    folder = Path(tempfile.mkdtemp(prefix="eaves-test-")).resolve()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def prefix(public):
    command = ["cmake", "--install", BUILD, "--prefix", public / "installed"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return (public / "installed").rename(public / "moved")


@pytest.fixture(scope="session")
def build(public):
    """build(source, compiler, *flags) compiles a test program, once, and returns its path."""

    @functools.cache
    def compile_program(source, compiler="gcc", *flags):
        if EMULATION and compiler not in ("gcc", "g++"):
            pytest.skip(f"no {compiler} for aarch64")
        folder = Path(tempfile.mkdtemp(dir=public))
        folder.chmod(0o755)
        program = folder / Path(source).stem
        command = [compiler, "-O2", "-g", PROGRAMS / source, "-o", program, "-pthread", *flags]
        defines = ["-D_GNU_SOURCE"] if source.endswith(".c") else []
        subprocess.run(command + defines, check=True, cwd=folder)
        return program

    return compile_program


def workspace_for(public, prefix, user):
    folder = Path(tempfile.mkdtemp(dir=public))
    folder.chmod(0o777)
    workspace = Workspace(folder, prefix, user)
    yield workspace
    workspace.close()
    wait_until(lambda: not workspace.shared_memory(), 10)


@pytest.fixture
def work(public, prefix):
    yield from workspace_for(public, prefix, ORDINARY_USER)


@pytest.fixture(scope="module")
def shared_work(public, prefix):
    yield from workspace_for(public, prefix, ORDINARY_USER)


@pytest.fixture
def root_work(public, prefix):
    yield from workspace_for(public, prefix, None)


@pytest.fixture(scope="session")
def hybrid_run(public, prefix, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI", "-fopenmp", "-DPLAIN")
    with contextlib.contextmanager(workspace_for)(public, prefix, ORDINARY_USER) as work:
        finished = work.run("eaves", "run", "--", *mpirun("mpich", 2), program, 0.03, 0.02, 2, 2)
    return finished, work / "profile.eaves"


@pytest.fixture
def hybrid(work, hybrid_run):
    """Copies in the result of 2 ranks of 2 threads. Returns what the run did, and the report."""
    finished, result = hybrid_run
    work.run("cp", result, "profile.eaves")
    return finished, work.report()


@pytest.fixture
def edited_run(work):
    """edited_run(script) copies in a stored run of `eaves advise`, and changes it with SQL."""

    def edit(script="", name="edited.eaves", origin=ROOT / "tests/results/version-3-advice.eaves"):
        shutil.copy(origin, work / name)
        with contextlib.closing(sqlite3.connect(work / name)) as database:
            database.executescript(script)
        return name

    return edit


@pytest.fixture
def verified_run(work, edited_run):
    """The same in today's format, as if a whole visit of each of its loops had been traced."""
    work.run("eaves", "join", edited_run(name="old.eaves"), "--device", "a100", "-o", "joined")
    proven = """UPDATE traced_loops SET proof = 1, divisions = 0, chain_cycles = 0;
        UPDATE devices SET is_chosen = 0;"""
    return lambda script="", name="edited.eaves": edited_run(
        proven + script, name, work / "joined.eaves"
    )


@pytest.fixture
def linked(build, prefix):
    lib = prefix / "lib"
    flags = [f"-I{prefix}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-leaves"]
    return lambda source, compiler="gcc", *more: build(source, compiler, "-fopenmp", *more, *flags)


@pytest.fixture
def stood_in(build, prefix):
    """stood_in(source, library, compiler, *flags) links to a stand-in."""
    command = [prefix / "bin/eaves", "config", "--compat-prefix"]
    compat = subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def compile_program(source, library, compiler="gcc", *flags):
        own = [f"-I{compat}/include", f"-L{compat}/lib", f"-Wl,-rpath,{compat}/lib"]
        return build(source, compiler, *flags, *own, f"-l{library}")

    compile_program.prefix = Path(compat)
    return compile_program


@pytest.fixture
def no_counters(build):
    """Before a command, this makes the machine one without counters, whatever it has."""
    return build("without_perf.c")


@pytest.fixture
def fake(build):
    """Preloaded, this gives the machine counters."""
    return str(build("fake_counters.c", "gcc", "-shared", "-fPIC"))


@pytest.fixture
def inputs(work):
    for path in INPUTS.glob("*.*"):
        (work / path.name).write_bytes(path.read_bytes())
        (work / path.name).chmod(0o666)
    work.environment["OMP_NUM_THREADS"] = "1"
    return work


def pytest_configure(config):
    """Programs inherit ignored and blocked signals, as from `nohup` or a script's `&`.

    They do not inherit a handler, so one that does nothing shields only the suite itself.
    """
    if not hasattr(config, "workerinput"):
        for number in signal.valid_signals():
            if signal.getsignal(number) == signal.SIG_IGN:
                signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])


def pytest_sessionstart(session):
    """Roofs are kept only if the machine is idle, as it is before the tests begin."""
    if not hasattr(session.config, "workerinput") and not EMULATION:
        command = [BUILD / "bin/eaves", "machine"]
        environment = os.environ | {"XDG_CACHE_HOME": str(KEPT_ROOFS)}
        subprocess.run(command, env=environment, capture_output=True, check=False)


@pytest.fixture(scope="session")
def roofs(public):
    """A value for XDG_CACHE_HOME, so that the machine's roofs are measured only once."""
    folder = public / "cache"
    folder.mkdir()
    if KEPT_ROOFS.exists():
        shutil.copytree(KEPT_ROOFS, folder, dirs_exist_ok=True)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o777)
    return str(folder)


@pytest.fixture
def opencl(work, linked, roofs):
    """opencl(*flags) builds the program for PoCL's two devices. Its kernels are compiled once."""
    work.environment |= POCL | {"POCL_CACHE_DIR": f"{roofs}/pocl"}
    return lambda compiler="gcc", *flags: linked("gpu/opencl.c", compiler, *flags, "-lOpenCL")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))


@pytest.fixture
def read(work, browser):
    readers = []

    def open_page(*command, **options):
        work.run(
            "eaves", *(command or ["report", "profile"]), "--format", "html", "-o", "page.html"
        )
        readers.append(Reader(browser, work / "page.html", **options))
        return readers[-1].settle()

    yield open_page
    for reader in readers:
        reader.page.close()
