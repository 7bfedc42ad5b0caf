# `make dist` fills in the version and checksum, and puts the repository beside the source tarball.
from pathlib import Path

from spack.package import depends_on, find, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Eaves(CMakePackage):
    """A profiler for MPI, OpenMP and GPU programs that needs no root and no hardware counters."""

    url = (Path(__file__).parents[4] / "eaves-@VERSION@.tar.gz").as_uri()

    license("BSD-3-Clause")

    version("@VERSION@", sha256="@SHA256@")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for its library's demangler
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("llvm-openmp", type="build")  # for omp-tools.h
    depends_on("elfutils")
    depends_on("hwloc@2:")
    depends_on("jansson")
    depends_on("libpfm4")
    depends_on("libyaml")
    depends_on("sqlite")
    depends_on("zlib-api")
    depends_on("zycore-c")
    depends_on("zydis@4")

    def cmake_args(self) -> list[str]:
        header = find(self.spec["llvm-openmp"].prefix, "omp-tools.h")[0]
        return [self.define("OMP_TOOLS_HEADER", header)]
