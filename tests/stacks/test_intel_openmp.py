"""Intel's compilers on Intel's runtime. icx stands in Clang's place."""

import pytest
from harness import losses, named


def test_the_stack_is_the_one_in_use(work, build):
    libraries = work.run("ldd", build("constructs.c", "clang", "-fopenmp")).stdout
    assert "/stacks/intel-openmp/lib/libiomp5.so" in libraries


def test_fortran(work, build):
    finished, report = work.profile(build("imbalance.f90", "ifx"))
    balance = named(report["regions"], "Global")["efficiency"]["omp_load_balance"]
    assert balance == pytest.approx(float(finished.stdout), abs=0.03)
    region = named(report["openmp"], "parallel")
    assert (region["function"], region["line"], region["threads"]) == ("advance", 26, 2)
    assert report["functions"][0]["name"] == "kernels::relax"
    assert not losses(report)
