import os

import pytest


@pytest.mark.parametrize(("compiler", "runtime"), [("gcc", "libgomp"), ("clang", "libomp")])
def test_the_stack_is_the_one_in_use(work, build, compiler, runtime):
    libraries = work.run("ldd", build("constructs.c", compiler, "-fopenmp")).stdout
    assert f"{os.environ['EAVES_BUILD']}/stacks/compilers/lib/{runtime}.so" in libraries
