"""The CUPTIs that PyTorch 2.1 and 2.2 pin: their headers, their parser and their version."""

import shutil

import pytest
import test_cuda
from gpus import BUILD
from test_cuda import user  # noqa: F401


@pytest.fixture(scope="session", params=["12.0", "12.1"])
def toolkit(request, public):
    folder = public / f"cuda-{request.param}"
    (wheels,) = BUILD.glob(f"stacks/{folder.name}/lib/*/site-packages/nvidia")
    for part in [*wheels.glob("*/include"), wheels / "cuda_cupti/lib"]:
        shutil.copytree(part, folder / part.name, dirs_exist_ok=True)
    return folder


def test_tracing(work, toolkit, user):  # noqa: F811
    test_cuda.test_our_constants_are_nvidias(toolkit)
    test_cuda.test_kernels_and_copies_with_their_paths(work, user)
    assert "12.6.2" in work.run("eaves", "doctor", check=False).stdout
