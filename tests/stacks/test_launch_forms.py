"""The launcher that stands in MPICH's place, with eaves before it and behind it."""

import pytest
from harness import losses, mpirun, total

EAVES = ["eaves", "run", "--"]
FORMS = {"before": [*EAVES, *mpirun("mpich", 2)], "behind": [*mpirun("mpich", 2), *EAVES]}


@pytest.fixture
def program(build):
    return build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")


def test_the_stack_is_the_one_in_use(work, program):
    assert "/stacks/" in next(
        line for line in work.run("ldd", program).stdout.splitlines() if "libmpi.so" in line
    )


@pytest.mark.parametrize("form", FORMS)
def test_jobs_at_once_in_one_folder_get_a_result_each(work, program, form):
    jobs = [work.start(*FORMS[form], program, 0, seconds, 0, 0) for seconds in (0.2, 0.3)]
    assert [work.finish(job).returncode for job in jobs] == [0, 0]
    reports = [work.report(result=path) for path in work.folder.glob("*.eaves")]
    for report in reports:
        assert (report["run"]["ranks"], report["run"]["complete"], losses(report)) == (2, True, [])
    solving = sorted(total(report["functions"], "total_s", "solve") for report in reports)
    assert solving == pytest.approx([2, 3], rel=0.1)
