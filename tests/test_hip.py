"""HIP, on a double built from AMD's real headers; and our tables of HIP's and OpenCL's calls."""

import re
import subprocess

import pytest
from harness import ROOT, line_of, losses, named
from likwid_tables import read_tables

AMD = "-D__HIP_PLATFORM_AMD__"
USER = "gpu/hip_user.c"


@pytest.fixture
def user(build, stood_in):
    double = build("gpu/hip_double.c", "gcc", AMD, "-shared", "-fPIC", "-Wl,-Bsymbolic")
    return stood_in(USER, "likwid", "gcc", AMD, "-DLIKWID_ROCMON", double)


@pytest.mark.parametrize("age", [{}, {"DOUBLE_IS_OLD": "1"}], ids=["new", "old"])
def test_kernels_and_copies(work, user, age):
    """An event is recorded a moment before or after its command, which only adds time."""
    finished, report = work.profile(user, **age)
    assert finished.stdout == work.run(user).stdout == "0 0 98 98\n"
    saxpy, scale = (named(report["kernels"], name) for name in ["saxpy", "scale"])
    assert [(row["device"], row["calls"]) for row in (saxpy, scale)] == [(0, 10), (1, 5)]
    assert 0.0999 < saxpy["time_s"] < report["run"]["elapsed_s"] - scale["time_s"]
    assert scale["time_s"] > 0.0499
    assert report["gpus"][0]["computing_s"] == pytest.approx(saxpy["time_s"], rel=0.02)
    assert report["gpus"][1]["collective_s"] > 0.009
    assert named(report["kernels"], "rccl_main_kernel")["remark"] == "communication"
    copies = {row["name"]: row["bytes"] for row in report["copies"]}
    assert copies == {"[copy to device]": 1000, "[copy to host]": 200}
    assert named(report["launches"], "saxpy")["line"] == line_of(USER, "launch")
    assert losses(report) == []


@pytest.mark.untimed
def test_rocms_markers_wait_for_the_device(work, user):
    work.run("eaves", "perfctr", "-I", "0", "-m", "-o", "tables.csv", user)
    raw = read_tables((work / "tables.csv").read_text())["Region solve", "Group 1 Raw"]
    assert raw["call count"] == [1]
    assert raw["RDTSC Runtime [s]"][0] >= 0.1


@pytest.mark.untimed
def test_the_real_library_answers_as_without_eaves(work, build):
    flags = [AMD, f"-I{ROOT}/src/inside/compat/likwid/include", "-lamdhip64"]
    program = build(USER, "gcc", *flags)
    finished, report = work.profile(program, "once")
    assert finished.stdout == work.run(program, "once").stdout
    assert named(report["gpu_calls"], "hipStreamCreate")["calls"] == 1


def compiled(text, *flags):
    command = [
        "gcc",
        AMD,
        "-DCL_TARGET_OPENCL_VERSION=300",
        f"-I{ROOT}/src",
        f"-I{ROOT}/src/common",
        *flags,
        "-xc",
        "-",
    ]
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def commands_with_words(header, ours, tables):
    """Each row of our tables, with what the header has in each of that function's words."""
    text = compiled(
        f'#include <{header}>\n#include "{ours}"\n#define X(...) @__VA_ARGS__@\n{tables}',
        "-E",
        "-P",
    )
    rows = re.findall("@(.*?)@", text)
    assert len(rows) > 20
    for name, *cells in (row.split(", ") for row in rows):
        parameters = re.search(rf"\b{name} ?\(([^;]*?)\)", text)[1].lower().split(",")
        yield name, cells, [p for p in parameters for _ in range(1 + ("dim3" in p))]


def assert_places(name, words, places):
    for place, pattern in places:
        assert place == "0" or re.search(pattern, words[int(place)]), (name, pattern)


@pytest.mark.untimed
def test_hips_table_is_the_headers():
    ours, tables = "sources/gpu/probe/hip_calls.h", "HIP_TWINNED_COMMANDS(X) HIP_OTHER_COMMANDS(X)"
    header = "hip/hip_runtime_api.h"
    # Its header is for C++ only.
    tables = f"int hipExtModuleLaunchKernel({'a,' * 8}hipStream_t b);\n{tables}"
    for name, (kind, stream, size, factor, direction), words in commands_with_words(
        header, ours, tables
    ):
        assert (stream != "0") == any("hipstream_t" in word for word in words), name
        places = [(stream, "hipstream_t"), (size, "size|width|count"), (factor, "height")]
        assert_places(name, words, places + [(direction, "hipmemcpykind")] * (kind == "COPY"))
    same = "#define SAME(name, value) _Static_assert(name == value, #name);"
    compiled(
        f'#include <{header}>\n#include "{ours}"\n{same}\nHIP_CONSTANTS(SAME)', "-fsyntax-only"
    )


@pytest.mark.untimed
def test_opencls_table_is_the_headers():
    ours, header = "sources/gpu/probe/opencl.h", "CL/cl_layer.h"
    for name, (_, _, event, size, region, waits), words in commands_with_words(
        header, ours, "OPENCL_COMMANDS(X)"
    ):
        places = [
            (event, r"\* *event$"),
            (size, r"size_t (size|cb)"),
            (region, "region"),
            (waits, "blocking"),
        ]
        assert_places(name, words, places)
    compiled(
        f"""#include <stddef.h>\n#include <{header}>\n#include "{ours}"
        #define SLOT(f, slot, ...) _Static_assert(offsetof(cl_icd_dispatch, f) == 8 * slot, #f);
        OPENCL_QUERIES(SLOT) OPENCL_CALLS(SLOT) OPENCL_COMMANDS(SLOT)
        #define SAME(name, value) _Static_assert(name == value, #name);
        OPENCL_CONSTANTS(SAME)""",
        "-fsyntax-only",
    )
