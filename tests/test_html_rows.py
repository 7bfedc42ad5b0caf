"""The viewer's row types, against the data that real pages hold."""

import re
import shutil

import pytest
from browsing import parts_of, run_unmeasured
from harness import ROOT, mpirun

SOURCE = re.sub(r"\n \* +(?!@)", " ", (ROOT / "viewer/rows.js").read_text())
TYPES = {name: body for body, name in re.findall(r"@typedef \{(.*)\} (\w+)", SOURCE)}
TEXT_COLUMNS = ("text", "name", "path")
# Rows that need other hardware, or another build of the program.
RARE_ROWS = """
    UPDATE process_times SET cycles = 2000, instructions = 3000;
    UPDATE loops SET file = NULL, line = NULL, end_line = NULL
        WHERE function IN (SELECT id FROM functions WHERE name = 'recurrence');
    INSERT INTO gpu_counts VALUES (0, 0, NULL, NULL, 0, 0, 'dram__bytes.sum', 1, 1, 1000, 64);
"""


def fields_of(name):
    """Each key's type, and whether it may be absent."""
    *bases, own = TYPES[name].split(" & ")
    if not own.startswith("{"):
        bases, own = [*bases, own], ""
    fields = {key: field for base in bases for key, field in fields_of(base).items()}
    found = re.findall(r'([\w.]+)"?(\??): ([^,}]+)', own)
    return fields | {key: (kind, bool(optional)) for key, optional, kind in found}


def type_fits(kind, optional, value):
    if value is None:
        return optional
    if isinstance(value, str):
        return kind == "string" or f'"{value}"' in kind.split(" | ")
    return kind == "number"


def columns_of(table, texts):
    """A column that the page leaves out has no value in any row."""
    return {
        texts[key]: [
            texts[value] if texts[kind] in TEXT_COLUMNS and value is not None else value
            for value in values
        ]
        for key, _, kind, _, values in table["columns"]
    }


def assert_types_hold(type_name, pages):
    declared = fields_of(type_name)
    rows = {name: fields_of(kind[len("Table<") : -1]) for name, (kind, _) in declared.items()}
    unseen = {(name, key) for name, fields in rows.items() for key in fields}
    required = {name for name, (_, optional) in declared.items() if not optional}
    misfits = set()
    for parts in pages:
        scopes = [part["tables"] for name, part in parts.items() if name.startswith("scope-")]
        for tables in scopes or [parts["comparison"]]:
            assert required <= tables.keys() <= declared.keys()
            for name, table in tables.items():
                columns = columns_of(table, parts["texts"]["texts"])
                unseen -= {(name, key) for key in columns}
                misfits |= {
                    (name, key, value)
                    for key, field in rows[name].items()
                    for value in columns.get(key, [None] if table["count"] else [])
                    if not type_fits(*field, value)
                }
    assert misfits == set()
    assert unseen == set(), "no page has these keys"


def page_of(work, *command):
    return parts_of(work.run("eaves", *command, "--format", "html").stdout)


@pytest.fixture
def stored(work, verified_run):
    shutil.copy(ROOT / "tests/results/version-3.eaves", work.folder)
    verified_run(RARE_ROWS, "version-3-advice.eaves")
    for name in ["old", "joined"]:
        (work / f"{name}.eaves").unlink()


@pytest.mark.untimed
def test_a_profile_s_rows_have_their_types(work, build, linked, hybrid, stored, opencl):
    run_unmeasured(work, build, "unmeasured")
    work.run("eaves", "run", "-o", "gpu", opencl(), "copies")
    work.run("eaves", "run", "-o", "regions", linked("regions.c"), "own_threads")
    job = [*mpirun("mpich", 2), build("ending.c", "mpicc.mpich"), "kill"]
    work.run("eaves", "run", "-o", "killed", "--", *job, check=False)
    for name in ["mutex", "counters"]:
        work.run("eaves", "run", "-o", name, build(f"planted/{name}.c", "gcc", "-fopenmp"))
    job = [*mpirun("mpich", 2), build("waiting/wave.c", "mpicc.mpich", "-w"), 2000, 2e-5]
    work.run("eaves", "run", "-o", "wave", "--log-size", 32, *job)
    results = sorted(work.folder.glob("*.eaves"))
    assert_types_hold("ProfileTables", [page_of(work, "report", result) for result in results])


@pytest.mark.untimed
def test_a_comparison_s_rows_have_their_types(work, build, hybrid, stored):
    program = build("phases.c", "gcc", "-fopenmp")
    for threads in "123":
        command = ["-o", threads, program, "output=0.4", "rest=0.9"]
        work.run("eaves", "run", *command, OMP_NUM_THREADS=threads)
    work.run("eaves", "export", "profile", "--to", "talp", "-o", "talp.json")
    comparisons = [[".", "--strong"], ["1", "2", "3"], ["1", "profile"], ["1", "talp.json"]]
    assert_types_hold("ComparisonTables", [page_of(work, "compare", *runs) for runs in comparisons])


@pytest.mark.untimed
def test_a_ranking_s_rows_have_their_types(work, build, hybrid, stored):
    run_unmeasured(work, build, "unmeasured")
    work.run("eaves", "run", "-o", "job", "sleep", 0.1, SLURM_JOB_ID="7")
    (work / "bad.eaves").write_text("hello")
    parts = page_of(work, "compare", ".")
    assert_types_hold("RankingTables", [{"comparison": parts["ranking"], "texts": parts["texts"]}])


@pytest.mark.untimed
def test_kept_calls_have_their_types(work, build):
    work.run("eaves", "run", *mpirun("mpich", 2), build("waiting/wave.c", "mpicc.mpich", "-w"))
    parts = page_of(work, "report", "profile")
    assert_types_hold("CallTables", [{"comparison": parts["calls"], "texts": parts["texts"]}])
