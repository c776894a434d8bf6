"""Registers, spills and stack are traced to source lines, in rows that add up."""

import json
import re
import shutil

import pytest

from harness import (
    CHURN,
    LAUNCHER,
    NVCC,
    ROOT,
    by_name,
    cli,
    compile_files,
    messages,
    resource_usage,
    run,
    toolkit,
    write,
)
from planted import planted_source
from schemas import validate

CARRY = (ROOT / "tests/kernels/carry.cu").read_text()
PLANTED_ARCHS = (75, 80, 86, 89, 90, 100, 103, 120)


def built(folder, source, *flags, arch=80, **options):
    files = {"churn.cuh": CHURN, "k.cu": source}
    compile_files(folder, files, f"-arch=sm_{arch}", "-c", *flags, recorded=True, **options)
    return folder


def violations(folder, *flags, env=None):
    report = cli("check", "k.o", *flags, "--format", "json", cwd=folder, env=env).json()
    validate(report)
    return report["violations"]


def line_of(place):
    return place.rsplit("/", 1)[-1]


def leading(violation, total=None):
    """Returns the first row and its lines, once the rows are seen to add up."""
    rows = violation["where"]
    assert sum(row["amount"] for row in rows) == (total or violation["used"])
    return rows[0], [line_of(place) for place in rows[0]["at"]]


@pytest.fixture(scope="module")
def carry(tmp_path_factory):
    return built(tmp_path_factory.mktemp("carry"), CARRY)


def test_registers_belong_to_the_line_that_filled_them(carry):
    (found,) = violations(carry, "--regs", "64")
    (figures,) = resource_usage(carry / "k.o")[0]["functions"].values()
    row, lines = leading(found, int(figures["REG"]))
    assert (row["amount"], lines, row["held_across"]) == (48, ["k.cu:11"], "mix<24>")
    assert line_of(row["held_at"]) == "k.cu:12"
    assert found["where"][1]["functions"][0] == "mix<24>"


@pytest.mark.parametrize("form", ["text", "markdown", "sarif", "html"])
def test_every_format_has_the_line_and_the_fix(carry, form):
    said = cli("check", "k.o", "--regs", "64", "--format", form, cwd=carry).failed().out
    assert re.search("held[`'] holds 48 of the registers", said.replace("\\u0027", "'"))
    assert "maxnreg" in said
    if form == "sarif":
        (result,) = json.loads(said)["runs"][0]["results"]
        assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 10


def test_the_verdict_comes_first_and_a_second_run_starts_no_tool(carry):
    violations(carry, "--regs", "64")
    said = cli("check", "k.o", "--regs", "64", "--verbose", cwd=carry).failed().err
    assert said.index("fails on REGS") < said.index("probe for")
    assert all("found in the cache" in line for line in said.splitlines() if "probe for" in line)


def test_a_pass_or_a_warning_starts_no_tool(carry):
    for flags in (["--regs", "255"], ["--regs", "64", "--warn-only"]):
        assert "probe for" not in cli("check", "k.o", *flags, "--verbose", cwd=carry).ok().err


def test_past_the_time_limit_the_message_says_how_to_get_more(carry, tmp_path):
    env = {"CUDA_BUDGET_PROBE_SECONDS": "0", "XDG_CACHE_HOME": str(tmp_path)}
    said = cli("check", "k.o", "--regs", "64", cwd=carry, env=env).failed().out
    assert "over budget" in said
    assert "Raise CUDA_BUDGET_PROBE_SECONDS" in said
    refused = cli(
        "check", "k.o", "--regs", "64", cwd=carry, env={"CUDA_BUDGET_PROBE_SECONDS": "soon"}
    )
    assert (refused.code, "whole number of seconds" in refused.err) == (2, True)


def test_code_with_no_command_and_no_line_table_says_so(carry, tmp_path):
    shutil.copy(carry / "k.o", tmp_path)
    (found,) = violations(tmp_path, "--regs", "64")
    assert (found["obstacle"], "where" in found) == ("no-command", False)


def test_a_line_table_needs_no_command(tmp_path):
    compile_files(tmp_path, {"k.cu": CARRY}, "-arch=sm_80", "-c", "-lineinfo")
    assert leading(violations(tmp_path, "--regs", "64")[0])[1] == ["k.cu:11"]


def test_lines_of_other_code_are_never_shown(tmp_path):
    built(tmp_path, CARRY)
    write(tmp_path, {"k.cu": CARRY.replace("48", "40")})
    (found,) = violations(tmp_path, "--regs", "64")
    assert (found["obstacle"], "where" in found, "fixes" in found) == ("other-code", False, False)


def test_without_nvdisasm_the_fix_is_still_tried(tmp_path, needs):
    nvcc = needs(toolkit("12.0"))  # It is installed without nvdisasm.
    built(tmp_path, CARRY, nvcc=nvcc)
    env = {"CUDACXX": str(nvcc), "PATH": "/usr/bin:/bin"}
    said = cli("check", "k.o", "--regs", "64", cwd=tmp_path, env=env).failed().out
    assert "cuda-nvdisasm" in said
    assert "tried: compiling this file with -maxrregcount=64" in said


@pytest.mark.parametrize("lto", ["ON", pytest.param("OFF", marks=pytest.mark.full)])
def test_lines_after_a_device_link(new_project, lto):
    lists = f"set(CMAKE_INTERPROCEDURAL_OPTIMIZATION {lto})\nadd_executable(app main.cpp k.cu)\ncuda_budget(app REGS 64)"
    project = new_project().define(lists, {"k.cu": CARRY})
    assert "k.cu:10:9: note: 'held' holds 48" in messages(project.build().failed())
    assert leading(project.report()["violations"][0])[1] == ["k.cu:11"]


def test_the_time_limit_of_a_build_is_a_cmake_variable(project):
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app REGS 64)", {"k.cu": CARRY}, rdc=False
    )
    assert "whole number" in project.configure("-DCUDA_BUDGET_PROBE_SECONDS=soon").failed().err
    project.configure("-DCUDA_BUDGET_PROBE_SECONDS=0").ok()
    project.build().failed()
    assert project.report()["violations"][0]["obstacle"] == "out-of-time"


def test_each_kind_of_stack(tmp_path):
    built(tmp_path, (ROOT / "tests/kernels/frames.cu").read_text())
    found = {violation["kernel"]: violation for violation in violations(tmp_path, "--stack", "0")}
    # The kernels that follow the advice on the others have no stack.
    stacks = resource_usage(tmp_path / "k.o")[0]["functions"]
    assert {name for name in stacks if stacks[name]["STACK"] != "0"} == set(found)
    rows = {
        name: leading(violation, int(stacks[name]["STACK"])) for name, violation in found.items()
    }
    assert {
        name: (row["kind"], row["amount"], lines[0]) for name, (row, lines) in rows.items()
    } == {
        "indexes": ("indexed", 120 * 4, "k.cu:5"),
        "prints": ("printf-buffer", 2 * 8, "k.cu:9"),
        "waves": ("maths", 40, "k.cu:10"),
        "lends": ("address-taken", 16, "k.cu:14"),
    }
    assert found["indexes"]["where"][1]["amount"] == 8 * 4


def test_spills_and_a_block_that_cannot_launch(tmp_path):
    source = '#include "churn.cuh"\n__global__ void __launch_bounds__(1024) tight(float* v, int n) { *v = churn<80>(v, n); }\n'
    source += "__global__ void wide(float* v, int n) { *v = churn<80>(v, n); }\n"
    built(tmp_path, source)
    found = {v["resource"]: v for v in violations(tmp_path, "--spills", "0", "--threads", "1024")}
    assert leading(found["SPILLS"])[1][-1] == "k.cu:2"
    registers = resource_usage(tmp_path / "k.o")[0]["functions"]["_Z4widePfi"]["REG"]
    assert leading(found["THREADS"], int(registers))[1] == ["churn.cuh:6", "k.cu:3"]


@pytest.mark.full
def test_a_thrust_kernel_points_at_the_lambda(tmp_path):
    source = """
        #include <thrust/execution_policy.h>
        #include <thrust/for_each.h>
        #include <thrust/iterator/counting_iterator.h>
        void run(float* v, int n) {
          thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), n, [=] __device__(int at) {
            float held[60];
            _Pragma("unroll") for (int i = 0; i < 60; ++i) held[i] = v[at + 32 * i];
            _Pragma("unroll 1") for (int step = 0; step < n; ++step) v[step] += at;
            _Pragma("unroll") for (int i = 0; i < 60; ++i) v[at] = v[at] * v[at] + held[i];
          });
        }
        """
    built(tmp_path, source, "--extended-lambda")
    (found,) = violations(tmp_path, "--regs", "48")
    assert leading(found)[1][0] == "k.cu:7"
    assert {fix["kind"] for fix in found.get("fixes", [])} <= {"flag"}


def test_lines_in_a_folder_with_letters_that_nvcc_escapes(tmp_path):
    folder = tmp_path / "Zoë"
    source = "__global__ void k(float* v) {\n  v[0] = v[1] * v[2];\n}\n"
    compile_files(folder, {"k.cu": source}, "-c", "-arch=sm_80", "-lineinfo")
    said = cli("why", "k", "k.o", "--lines", cwd=folder).ok().out
    assert f"{folder}/k.cu:1: note: it is defined here." in said
    assert "k.cu:2" in said
    assert "\\303" not in said


def test_what_each_line_touches(tmp_path):
    source = """
        __constant__ int nx, table[64];
        __global__ void probe(const float* cells, float* out, int i) {
          __shared__ float tile[32];
          tile[threadIdx.x] = cells[threadIdx.x + nx];
          __syncthreads();
          atomicAdd(out, tile[table[i]] * 0.1);
        }
        """
    built(tmp_path, source)
    report = cli("why", "probe", "k.o", "--lines", "--format", "json", cwd=tmp_path).json()
    validate(report)
    lines = {
        line_of(line["at"]): line for line in report["modules"][0]["kernels"][0]["trace"]["lines"]
    }
    assert lines["k.cu:4"]["constants"] == ["nx"]
    assert {"space": "global", "loads": 1} in lines["k.cu:4"]["memory"]
    assert {"space": "shared", "stores": 1} in lines["k.cu:4"]["memory"]
    assert {"space": "global", "atomics": 1} in lines["k.cu:6"]["memory"]
    assert lines["k.cu:6"]["constants"] == ["table"]
    assert [at for at, line in lines.items() if "double_precision" in line] == ["k.cu:6"]
    said = cli("why", "probe", "k.o", "--lines", cwd=tmp_path).ok().out
    assert re.search(r"k.cu:6 .* in double precision, reads table\n", said)
    assert re.search(r"\n +\d+ .* 6    atomicAdd", said)
    assert max(map(len, said[said.index("by source line") :].splitlines())) <= 120


def planted_misses(folder, seed, kernels):
    """Returns the kernels whose first row is not the planted line."""
    source = planted_source(seed, kernels)
    arch = PLANTED_ARCHS[seed % len(PLANTED_ARCHS)]
    (folder / "k.cu").write_text(source.text())
    run(LAUNCHER, NVCC, f"-arch=sm_{arch}", "-c", "k.cu", cwd=folder).ok()
    report = cli("why", "planted_*", "k.o", "--lines", "--format", "json", cwd=folder).json()
    found = by_name(report["modules"][0]["kernels"])
    misses = []
    for planted in source.kernels:
        kernel = found[planted.name]
        row, lines = leading({"where": kernel["trace"]["registers"]}, kernel["registers"])
        if lines[:1] != [f"k.cu:{planted.line}"]:
            misses.append((seed, arch, planted, row))
    return misses


def test_a_few_planted_lines_are_found(tmp_path):
    assert planted_misses(tmp_path, seed=7, kernels=4) == []


@pytest.mark.full
def test_two_hundred_planted_lines_are_found(tmp_path):
    misses = [miss for seed in range(100, 125) for miss in planted_misses(tmp_path, seed, 8)]
    print(f"The first row names the planted line in {200 - len(misses)} of 200 kernels.")
    assert len(misses) <= 10, misses
