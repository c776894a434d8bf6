"""Kernels get their lines however they were built, and each sentence about them is true."""

import re

import pytest

from harness import LAUNCHER, NVCC, cli, compile_files, record_of, report_of, run, table, write
from heavy import heavy_body, heavy_kernel


def first_violation(folder, *rule):
    return (
        cli("check", "k.o", *rule, "--format", "json", cwd=folder).failed().json()["violations"][0]
    )


def test_a_kernel_with_all_255_registers(tmp_path):
    compile_files(tmp_path, {"k.cu": heavy_kernel(300)}, "-arch=sm_80", "-c", recorded=True)
    for rule in (("--spills", "0"), ("--regs", "128")):
        found = first_violation(tmp_path, *rule)
        assert (found["where"][0]["at"][0], sum(row["amount"] for row in found["where"])) == (
            "k.cu:4",
            found["used"],
        )


@pytest.mark.parametrize(
    ("flags", "variable", "arch"),
    [
        (("-arch=all-major", "-DN=48"), "", "90"),
        (("-gencode=arch=compute_100f,code=sm_103", "-DN=48"), "", "103"),
        (("-arch=sm_80",), "-DN=48", "80"),
    ],
)
def test_lines_whatever_chose_the_architectures_and_flags(tmp_path, flags, variable, arch):
    """Thrust and CUB put __CUDA_ARCH_LIST__ into their kernels' names, as this does."""
    kernel = heavy_kernel("N", "template <int... Archs> __global__ void k")
    write(tmp_path, {"k.cu": kernel + "template __global__ void k<__CUDA_ARCH_LIST__>(float*);\n"})
    run(
        LAUNCHER, NVCC, *flags, "-c", "k.cu", cwd=tmp_path, env={"NVCC_APPEND_FLAGS": variable}
    ).ok()
    found = first_violation(tmp_path, "--archs", arch, "--regs", "40")
    assert (found["where"][0]["at"][0], bool(found["fixes"])) == ("k.cu:4", True)


def test_a_link_takes_the_input_with_the_suffix(project):
    """nvlink takes sm_90a's cubin for sm_90 too. Only the other one spills."""
    choice = "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n#define N 48\n#else\n#define N 100\n#endif\n"
    source = (
        choice
        + heavy_kernel("N", "__global__ void __launch_bounds__(1024) k")
        + "void run() { k<<<1, 1>>>(nullptr); }\n"
    )
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app SPILLS 0 REGS 40)",
        {"k.cu": source},
        archs="90 90a",
    )
    project.build().failed()
    found = project.report()["violations"]
    assert {(v["resource"], v["where"][0]["at"][0]) for v in found} == {("REGS", "k.cu:9")}


def test_whose_kernel_it_is_follows_from_what_is_known(project):
    files = {
        "include/license_check.h": "",
        "include/k.cuh": heavy_kernel(),
        "examples/k.cu": '#include "../include/k.cuh"\nvoid run() { k<<<1, 1>>>(nullptr); }\n',
    }
    project.define(
        "add_executable(app main.cpp examples/k.cu)\ncuda_budget(app REGS 40)", files, rdc=False
    )
    assert "__maxnreg__(40)" in project.build().failed().text
    project.configure("-DCUDA_BUDGET_VENDORED=include").ok()
    said = project.build().failed().text
    assert ("__maxnreg__" in said, "-maxrregcount=40" in said) == (False, True)


def test_an_ignored_bound_is_told_with_the_occupancy_that_it_cost(tmp_path):
    source = heavy_kernel(48, "__global__ void __launch_bounds__(128, 16) k")
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_86", "-c", recorded=True)
    rule = ("check", "k.o", "--threads", "128", "--occupancy", "100%")
    said = cli(*rule, cwd=tmp_path).failed().out
    assert ("sm_86 holds 1,536 threads" in said, "warning:" in said) == (True, False)
    no_time = {"CUDA_BUDGET_PROBE_SECONDS": "0", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-c", recorded=True)
    said = cli("check", "k.o", "--spills", "0", cwd=tmp_path, env=no_time).failed().out
    assert ("a launch bound of 128 threads" in said, "__launch_bounds__(128)" in said) == (
        True,
        False,
    )


def test_why_takes_an_instance_without_its_namespace(tmp_path):
    source = f"namespace ops {{ template <int N> __global__ void norm(float* p) {{\n{heavy_body('N')}}} }}\n"
    uses = "void run() { ops::norm<4><<<1, 1>>>(nullptr); ops::norm<8><<<1, 1>>>(nullptr); }\n"
    compile_files(tmp_path, {"k.cu": source + uses}, "-arch=sm_80", "-c")
    said = cli("why", "norm<8>", "k.o", cwd=tmp_path).ok().out
    assert ("ops::norm<8>" in said, "norm<4>" in said) == (True, False)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_target_that_the_build_leaves_out_is_not_compiled(new_project, generator):
    lists = """
        add_library(extra STATIC EXCLUDE_FROM_ALL extra.cu)
        add_library(needed STATIC EXCLUDE_FROM_ALL needed.cu)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE needed)
        """
    files = {"extra.cu": table("extra", 70000), "needed.cu": table("needed", 70000)}
    project = new_project(generator).define(lists, files, rdc=False, find=False)
    project.build().failed()
    said = cli("report", project.binary).failed().text
    assert ("needed.cu" in said, "extra" in said) == (True, False)


def test_no_value_of_an_option_is_taken_for_a_source(tmp_path):
    """The options are those of `nvcc --help`, and each value is the name of a file."""
    options = re.findall(
        r"^(--[\w-]+) +(?:<.*>|\{.*\})\S* +\((-[\w-]+)\)", run(NVCC, "--help").out, re.MULTILINE
    )
    assert len(options) > 50
    write(tmp_path, {"value": "", "k.cu": "", "k.o": ""})
    (tmp_path / "nvcc").symlink_to("/bin/true")
    for name in {name for pair in options for name in pair}:
        run(
            LAUNCHER, "./nvcc", "-x", "cu", name, "value", "-c", "k.cu", "-o", "k.o", cwd=tmp_path
        ).ok()
        assert str(record_of(tmp_path / "k.o")["source"]).endswith("k.cu"), name
        (tmp_path / "k.o.budget.json").unlink()


def test_a_path_through_a_link_and_back(tmp_path):
    compile_files(tmp_path / "real", {"k.cu": table("gain", 16)}, "-arch=sm_80", "-c")
    (tmp_path / "real/inner").mkdir()
    (tmp_path / "link").symlink_to("real/inner")
    assert report_of("link/../k.o", cwd=tmp_path)["modules"][0]["constant"]["used"] == 16
