"""Kernel budgets, along the call graph."""

import csv
import re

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
    module,
    report_of,
    resource_usage,
    run,
    table,
    toolkit,
    without_columns,
)

CASES = ROOT / "tests/cases"
RECURSION = "".join(
    (CASES / "stack-recursion" / name).read_text() for name in ("walk.cu", "visit.cu")
)


def hungry(name, width, head="__global__ void"):
    return f'#include "churn.cuh"\n{head} {name}(float* v, int n) {{ v[threadIdx.x] = churn<{width}>(v, n); }}\n'


def kernels_of(*arguments, cwd, arch="sm_80"):
    return by_name(module(report_of(*arguments, cwd=cwd), arch)["kernels"])


@pytest.mark.parametrize("mode", ["-c", "-dc"])
def test_answers_of_an_h100_driver(tmp_path, needs, mode):
    nvcc = NVCC if "release 13.0" in run(NVCC, "--version").out else needs(toolkit("13.0"))
    source = '#include "kernels.cuh"\n#include "list.inc"\n'
    compile_files(
        tmp_path, {"all.cu": source}, "-arch=sm_90", mode, f"-I{ROOT}/tests/gpu", nvcc=nvcc
    )
    cli(
        "report",
        "--link",
        "all.o",
        "--format",
        "json",
        "-o",
        "all.json",
        cwd=tmp_path,
        env={"CUDACXX": str(nvcc)},
    ).ok()
    with (ROOT / "tests/gpu/driver-answers.csv").open() as file:
        answers = {
            row.pop("kernel"): {k: int(v) for k, v in row.items()} for row in csv.DictReader(file)
        }
    ours = {
        name: {
            "registers": kernel["registers"],
            "static_shared": kernel["shared"],
            "local": kernel["stack"],
            "max_threads_per_block": kernel["max_threads_per_block"],
            "largest_block_launched": kernel["max_threads_per_block"],
        }
        for name, kernel in kernels_of("all.json", cwd=tmp_path, arch="sm_90").items()
    }
    for threads in (32, 96, 128, 256, 384, 512, 1024):
        checked = cli(
            "check", "all.json", "--threads", threads, "--format", "json", cwd=tmp_path
        ).json()
        for kernel in module(checked, "sm_90")["kernels"]:
            ours[kernel["name"]][f"blocks_at_{threads}"] = kernel["occupancy"]["blocks"]
        refused = {violation["kernel"] for violation in checked["violations"]}
        assert refused == {
            n for n, row in answers.items() if row["largest_block_launched"] < threads
        }
    # The driver's occupancy call overlooks __launch_bounds__. We count no blocks that cannot launch.
    for name, threads in (("bound512_live56_smem32896", 1024), ("bound384_live72", 512)):
        assert answers[name][f"blocks_at_{threads}"] == 1
        answers[name][f"blocks_at_{threads}"] = 0
    assert len(answers) == 18
    assert ours == answers


def test_rules_win_by_keyword_kernel_and_architecture(project):
    source = '#include "churn.cuh"\nnamespace ops {\n'
    source += "template <int W> __global__ void gemm(float* v, int n) { v[threadIdx.x] = churn<W>(v, n); }\n"
    source += "template __global__ void gemm<100>(float*, int);\ntemplate __global__ void gemm<120>(float*, int);\n}\n"
    source += "__global__ void small(float* v) { __shared__ float t[1000]; t[*(int*)v] = 1; __syncthreads(); *v = t[3]; }\n"
    lists = """
        add_executable(app main.cpp k.cu)
        cuda_budget(app REGS 25% SMEM $<IF:$<CONFIG:Debug>,1,4000> WARN_AT 90%)
        cuda_budget(app KERNELS "ops::gemm<*>" "missing*" ARCHS sm_90 REGS 255)
        cuda_budget(app KERNELS "ops::gemm<100>" REGS 70 WARN_ONLY)
        cuda_budget(app $<$<CONFIG:Debug>:STACK;0> PARAMS $<$<CONFIG:Debug>:0>)
        """
    project.define(lists, {"k.cu": source, "churn.cuh": CHURN}, archs="80 90", rdc=False)
    said = messages(project.build().failed())
    found = {
        (v["resource"], v["kernel"], v["arch"], v["severity"], v["limit"], v["rule"])
        for v in project.report()["violations"]
    }
    assert found == {
        ("REGS", "ops::gemm<120>", "sm_80", "error", 63, "CMakeLists.txt:8"),
        ("REGS", "ops::gemm<100>", "sm_80", "warning", 70, "CMakeLists.txt:10"),
        ("REGS", "ops::gemm<100>", "sm_90", "warning", 70, "CMakeLists.txt:10"),
        ("SMEM", "small", "sm_80", "warning", 4000, "CMakeLists.txt:8"),
        ("SMEM", "small", "sm_90", "warning", 4000, "CMakeLists.txt:8"),
    }
    assert 'CMakeLists.txt:9: warning: app: KERNELS "missing*" matches no kernel' in said
    assert "k.cu:3: note: tried: __maxnreg__(63)" in without_columns(said)


def test_occupancy_and_dynamic_shared_memory(tmp_path):
    compile_files(tmp_path, {"churn.cuh": CHURN, "k.cu": hungry("k", 70)}, "-arch=sm_86", "-c")
    registers = int(resource_usage(tmp_path / "k.o")[0]["functions"]["_Z1kPfi"]["REG"])
    assert 72 < registers <= 80  # 24 of sm_86's 48 warps fit.

    def check(*flags):
        return cli("check", "k.o", "--threads", "256", *flags, cwd=tmp_path)

    check("--occupancy", "50%").ok()
    under = check("--occupancy", "50.1%")
    assert under.code == 1
    assert f"shed {registers - 64} registers to reach 66.7%" in under.out
    # Two blocks of 50,176 bytes and 1,024 reserved fill the SM's 100 KiB.
    check("--occupancy", "33.3%", "--dynamic-smem", "50176").ok()
    assert (
        "shed 1 byte of shared memory"
        in check("--occupancy", "33.3%", "--dynamic-smem", "50177").out
    )
    check("--dynamic-smem", "99K").ok()
    too_much = check("--dynamic-smem", "101377", "--format", "json").json()
    assert [(v["resource"], v["used"]) for v in too_much["violations"]] == [("THREADS", 0)]


def test_required_block_size(tmp_path):
    (tmp_path / "k.ptx").write_text(
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() .reqntid 16, 8 { ret; }\n"
    )
    run(NVCC, "-arch=sm_80", "-cubin", "k.ptx", cwd=tmp_path).ok()
    cli("check", "k.cubin", "--threads", "128", cwd=tmp_path).ok()
    for threads in (64, 256):
        assert (
            "exactly 128 threads"
            in cli("check", "k.cubin", "--threads", threads, cwd=tmp_path).failed().out
        )


def test_virtual_call_across_an_archive(tmp_path):
    files = {
        "churn.cuh": CHURN,
        "shape.cuh": "struct Shape { __device__ virtual float area(const float*, int) = 0; };",
        "blob.cu": """
            #include "churn.cuh"
            #include "shape.cuh"
            struct Blob : Shape { __device__ float area(const float* p, int n) override { return churn<90>(p, n); } };
            __global__ void make(Shape** s) { *s = new Blob; }
            """,
        "draw.cu": '#include "shape.cuh"\n__global__ void draw(Shape* s, float* v) { *v = s->area(v, 2); }',
    }
    compile_files(tmp_path, files, "-arch=sm_80", "-dc")
    run("ar", "qc", "libblob.a", "blob.o", cwd=tmp_path).ok()
    draw = kernels_of("--link", "draw.o", "libblob.a", cwd=tmp_path)["draw"]
    assert draw["registers_from"] == ["draw", "Blob::area"]
    assert (draw["register_chain"][1]["call"], draw["register_chain"][1]["source"]) == (
        "virtual",
        "blob.cu",
    )
    assert kernels_of("draw.o", cwd=tmp_path)["draw"]["registers"] < draw["registers"]
    assert "lower bound" in cli("check", "draw.o", "--regs", "1", cwd=tmp_path).out


def test_a_cause_that_many_kernels_share_is_told_once(tmp_path):
    callers = "__device__ void leaf(float*, int);\n" + "".join(
        f"__global__ void __launch_bounds__(1024) k{i}(float* v) {{ leaf(v, {i}); }}\n"
        for i in range(30)
    )
    files = {
        "churn.cuh": CHURN,
        "leaf.cu": hungry("leaf", 96, "__device__ void"),
        "callers.cu": callers,
    }
    objects = compile_files(tmp_path, files, "-arch=sm_80", "-dc", recorded=True)
    said = (
        run(LAUNCHER, NVCC, "-arch=sm_80", "-dlink", *objects, "-o", "link.o", cwd=tmp_path)
        .failed()
        .err
    )
    ours = [line for line in said.splitlines() if not line.startswith("nvlink")]
    assert said.count("with max regcount of 64") == 30
    assert sum("error:" in line for line in ours) == 1
    assert "likewise 29 other kernels" in said
    assert len(ours) < 36


@pytest.mark.parametrize(
    ("source", "flags", "expected"),
    [
        (
            "__global__ void k(int* v) {\n__shared__ int big[15000], small[10];\n"
            "big[*v] = small[*v] = 1; __syncthreads(); *v = big[v[1]] + small[v[1]]; }",
            ["-c"],
            [
                "uses too much shared data",
                "60,040 used",
                r"60,000 +k::big +k.cu:2",
                "40 +k::small",
            ],
        ),
        (
            "struct Grid { char cells[40000]; };\n__global__ void k(int n, Grid grid) {}",
            ["-c"],
            [
                "Formal parameter space overflowed",
                "40,004 used",
                r"40,000 +2: Grid",
                r"k.cu:2:17: error",
            ],
        ),
        (
            CHURN + "__device__ __noinline__ float leaf(float* v) { return churn<96>(v, *v); }\n"
            "__device__ __noinline__ float middle(float* v) { return leaf(v) + 1; }\n"
            "__global__ void __launch_bounds__(1024) k(float* v) { *v = middle(v); }",
            ["-dc"],
            [
                "with max regcount of 64",
                "a launch bound of 1,024 threads caps",
                "-> middle",
                "'leaf' sets the count",
            ],
        ),
    ],
    ids=["shared", "parameters", "register cap"],
)
def test_errors_of_a_single_compile(tmp_path, source, flags, expected):
    (tmp_path / "k.cu").write_text(source.replace("#pragma once", ""))
    result = run(LAUNCHER, NVCC, "-arch=sm_80", *flags, "k.cu", cwd=tmp_path)
    assert result.code == run(NVCC, "-arch=sm_80", *flags, "k.cu", cwd=tmp_path).code != 0
    ours = result.err[result.err.rfind("\n", 0, result.err.index(": error: k.o")) :]
    assert re.search(expected[0], result.err)
    assert [pattern for pattern in expected[1:] if not re.search(pattern, ours)] == [], result.err


def test_stack_warning_is_explained_without_a_budget(project):
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app)", {"k.cu": RECURSION}, archs="80 90"
    )
    said = messages(project.build().ok())
    assert "cannot be statically determined" in said
    assert said.count("has an unbounded stack [STACK, sm_80 sm_90]") == 1
    assert project.report()["verdict"] == "warn"


def test_whole_program_recursion_is_never_a_false_zero(tmp_path):
    files = {"k.cu": RECURSION + "__global__ void trig(double* v) { *v = sin(*v) / v[1]; }"}
    compile_files(tmp_path, files, "-arch=sm_80", "-c")
    checked = cli("check", "k.o", "--stack", "1K", "--format", "json", cwd=tmp_path).json()
    assert [(v["kernel"], v["used"], v["breach"]) for v in checked["violations"]] == [
        ("search", None, "unbounded")
    ]
    assert {step["name"] for step in kernels_of("k.o", cwd=tmp_path)["search"]["stack_path"]} >= {
        "walk"
    }

    compile_files(tmp_path, files, "-gencode=arch=compute_80,code=sm_80", "-c")
    recorded = resource_usage(tmp_path / "k.o")[0]["functions"]["_Z6searchPi"]["STACK"]
    checked = cli("check", "k.o", "--stack", "1K", "--format", "json", cwd=tmp_path).json()
    breach = "unbounded" if recorded == "UNKNOWN" else "may be low"
    assert [(v["kernel"], v["breach"]) for v in checked["violations"]] == [("search", breach)]


def test_alloca_is_unbounded(tmp_path):
    source = (
        "__global__ void k(int* v) { int* p = (int*)alloca(v[0]); p[v[1]] = 1; v[2] = p[v[3]]; }"
    )
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-dc")
    assert "alloca()" in cli("check", "--link", "k.o", "--stack", "512K", cwd=tmp_path).failed().out


@pytest.mark.parametrize(
    ("cuda", "arch", "mode"),
    [
        ("13.0", "sm_90", "-c"),
        ("13.0", "sm_90", "-dc"),
        *(
            pytest.param(cuda, arch, "-c", marks=pytest.mark.full)
            for cuda, arch in (
                ("12.0", "sm_61"),
                ("12.0", "sm_80"),
                ("12.9", "sm_120"),
                ("13.2", "sm_100"),
            )
        ),
    ],
)
def test_alloca_shows_in_every_format(tmp_path, needs, cuda, arch, mode):
    source = (
        "__device__ __noinline__ int grow(int* v) { int* p = (int*)alloca(v[0]); p[v[1]] = 1; return p[v[3]]; }\n"
        "__global__ void calls(int* v) { v[2] = grow(v); }\n"
    )
    own = (
        "__global__ void own(int* v) { int* p = (int*)alloca(v[0]); p[v[1]] = 1; v[2] = p[v[3]]; }"
    )
    # The compiler's helper for division keeps R2 as well, and must not hide the kernel's own use of it.
    divides = (
        "__global__ void divides(double* v, int n) { double* p = (double*)alloca(n);\n"
        "  p[(int)v[1]] = v[4] / v[5]; v[2] = sqrt(p[(int)v[3]]); }"
    )
    files = {"calls.cu": source, "own.cu": own, "divides.cu": divides}
    for name in compile_files(tmp_path, files, f"-arch={arch}", mode, nvcc=needs(toolkit(cuda))):
        (kernel,) = module(report_of(name, cwd=tmp_path), arch)["kernels"]
        assert kernel["stack_state"] == "unbounded"
        assert "unbounded" in cli("report", name, cwd=tmp_path).ok().out


def test_extensible_whole_programs_are_inputs_of_their_link(tmp_path):
    files = {
        "deep.cu": "__device__ __noinline__ int fib(int n) { return n < 2 ? n : fib(n - 1) * fib(n - 2) + 1; }\n"
        "__global__ void deep(int* v) { *v = fib(*v); }\nvoid run() { deep<<<1, 1>>>(0); }\n",
        "plain.cu": table("gain", 100),
    }
    objects = compile_files(tmp_path, files, "-arch=sm_90", "-ewp", "-c", recorded=True)
    run(NVCC, "-arch=sm_90", "-dlink", *objects, "-o", "link.o", cwd=tmp_path).ok()
    run("ar", "qc", "libboth.a", *objects, cwd=tmp_path).ok()
    assert resource_usage(tmp_path / "link.o")[0]["functions"]["_Z4deepPi"]["STACK"] == "UNKNOWN"
    for inputs in ([*objects, "link.o"], ["libboth.a"]):
        entry = module(report_of(*inputs, cwd=tmp_path), "sm_90")
        (gain,) = entry["constant"]["symbols"]
        assert (gain["bytes"], gain["source"], gain["read_by"]) == (100, "plain.cu", None)
        deep = by_name(entry["kernels"])["deep"]
        assert (deep["stack_state"], deep["spill_stores"] is None) == ("unbounded", False)


SPILLING = {
    "churn.cuh": CHURN,
    "leaf.cu": hungry("leaf", 60, "__device__ __noinline__ void"),
    "k.cu": "__device__ void leaf(float*, int);\n__global__ void k(float* v) { leaf(v, 3); }\n"
    "__global__ void lean(float* v) { *v = 0; }",
}


def test_spills_come_from_the_log_of_each_architecture(tmp_path):
    flags = [
        "-gencode=arch=compute_90,code=sm_90",
        "-gencode=arch=compute_80,code=sm_80",
        "-dc",
        "-maxrregcount=32",
    ]
    compile_files(tmp_path, SPILLING, *flags, recorded=True)
    logged = {}
    for arch in ("sm_80", "sm_90"):
        log = run(
            NVCC, f"-arch={arch}", *flags[2:], "-Xptxas=-v", "leaf.cu", "-o", "peer.o", cwd=tmp_path
        ).err
        stores, loads = map(
            int, re.search(r"(\d+) bytes spill stores, (\d+) bytes spill loads", log).groups()
        )
        logged[arch] = stores
        kernel = kernels_of("--link", "k.o", "leaf.o", cwd=tmp_path, arch=arch)["k"]
        assert (kernel["spill_stores"], kernel["spill_loads"]) == (stores, loads) != (0, 0)
        assert [(f["name"], f["amount"], f["loads"]) for f in kernel["spill_functions"]] == [
            ("leaf", stores, loads)
        ]

    (tmp_path / "leaf.o.budget.json").unlink()
    (tmp_path / "k.o.budget.json").unlink()
    kernels = kernels_of("--link", "k.o", "leaf.o", cwd=tmp_path)
    at_least = kernels["k"]["spill_stores"]
    assert 0 < at_least <= logged["sm_80"] <= kernels["k"].get("spill_stores_at_most", at_least)
    assert kernels["lean"]["spill_stores"] == 0
    cli("check", "--link", "k.o", "leaf.o", "--spills", "1M", cwd=tmp_path).ok()


def test_kernel_budgets_under_lto(project):
    lists = """
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
        add_executable(app main.cpp k.cu leaf.cu)
        cuda_budget(app SPILLS 0 REGS 32)
        """
    files = SPILLING | {"leaf.cu": hungry("leaf", 90, "__device__ void")}
    files["k.cu"] = files["k.cu"].replace("void k(", "void __launch_bounds__(1024) k(")
    said = messages(project.define(lists, files, archs="80-real").build().failed())
    kernel = by_name(module(project.report())["kernels"])["k"]
    linked = resource_usage(next(project.binary.rglob("cmake_device_link.o")))[0]["functions"][
        "_Z1kPf"
    ]
    assert (kernel["registers"], kernel["stack"]) == (int(linked["REG"]), int(linked["STACK"]))
    assert (kernel["registers_from"], kernel["declared_at"]) == (["k"], "k.cu:2")
    assert kernel["spill_stores"] > 0
    assert "churn.cuh:4: note: 's' holds" in without_columns(said)


def test_device_runtime_kernels_are_listed_but_exempt(project):
    source = "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }"
    lists = "add_executable(app main.cpp k.cu)\ncuda_budget(app PARAMS 0)"
    project.define(lists, {"k.cu": source}).build().ok()
    entry = module(project.report())
    assert {kernel["name"] for kernel in entry["kernels"] if not kernel.get("toolkit")} == {
        "child",
        "parent",
    }
    assert any(kernel["params"] > 0 for kernel in entry["kernels"])
    assert (entry["constant"]["unattributed"], entry["global"]["unattributed"]) == (0, 0)


def test_literals_budget(tmp_path):
    terms = " ".join(f"x = fma(x, v[1], {i}.123456789);" for i in range(40))
    files = {
        "poly.cu": f"__device__ double poly(double* v) {{ double x = *v; {terms} return x; }}",
        "k.cu": "__device__ double poly(double*);\n__global__ void k(double* v) { *v = poly(v); }",
    }
    objects = compile_files(tmp_path, files, "-arch=sm_80", "-dc")
    cli("check", "--link", *objects, "--literals", "320", cwd=tmp_path).ok()
    assert re.search(
        r"320 +poly +\S*poly.cu",
        cli("check", "--link", *objects, "--literals", "319", cwd=tmp_path).failed().out,
    )
