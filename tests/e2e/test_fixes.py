"""Each fix that is offered is applied to the source, and built with the plain toolchain."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from clangs import CLANG_19
from harness import CHURN, NVCC, cli, compile_files, messages, resource_usage, run, write

KERNEL = '#include "churn.cuh"\nextern "C" __global__ void ATTRIBUTE k(float* v, int n) {{ v[threadIdx.x] = churn<{}>(v, n); }}\n'
CALLER = '__device__ float leaf(float*, int);\nextern "C" __global__ void ATTRIBUTE k(float* v, int n) { *v = leaf(v, n); }\n'
LEAF = '#include "churn.cuh"\n__device__ float leaf(float* v, int n) { return churn<60>(v, n); }\n'
COPY = """struct Taps { float weight[64]; };
__device__ __noinline__ float tap(const Taps& taps, int i) { return taps.weight[i]; }
extern "C" __global__ void k(float* v, ARGUMENT Taps taps, int i) { *v *= tap(taps, i); }
"""
ROLES = KERNEL.format(32).replace(
    "{ v[", '{ asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); v['
)
TERMS = " ".join(f"x = fma(x, v[1], {i}.123456789);" for i in range(40))
POLYNOMIAL = f'extern "C" __global__ void k(double* v) {{ double x = *v; {TERMS} *v = x; }}'


@dataclass
class Trouble:
    rule: str
    first_fix: str
    source: str
    attribute: str = ""
    flags: str = ""
    leaf: str = ""
    arch: str = "80"


def full(trouble):
    return pytest.param(trouble, marks=pytest.mark.full)


TROUBLES = [
    Trouble("--regs 64", "__maxnreg__(64)", KERNEL.format(72)),
    Trouble("--regs 64", "__launch_bounds__(128, 8)", KERNEL.format(72), "__launch_bounds__(128)"),
    Trouble("--regs 64", "-maxrregcount=64", CALLER, leaf=LEAF),
    Trouble(
        "--spills 0", "__launch_bounds__(256, 3)", KERNEL.format(72), "__launch_bounds__(256, 4)"
    ),
    Trouble("--stack 0", "const __grid_constant__", COPY),
    full(Trouble("--threads 512", "__launch_bounds__(512)", KERNEL.format(140))),
    full(
        Trouble(
            "--threads 512", "__launch_bounds__(512)", KERNEL.format(40), "__launch_bounds__(256)"
        )
    ),
    full(Trouble("--threads 256 --occupancy 62.5%", "__maxnreg__(48)", KERNEL.format(90))),
    full(Trouble("--regs 40", "__maxnreg__(40)", KERNEL.format(72), "__maxnreg__(64)", arch="120")),
    full(Trouble("--spills 0", "__maxnreg__(80)", KERNEL.format(72), "__maxnreg__(32)")),
    full(Trouble("--spills 0", "-maxrregcount=80", KERNEL.format(72), flags="-maxrregcount=32")),
    full(Trouble("--stack 0", "-G", KERNEL.format(8), flags="-G")),
    full(Trouble("--literals 0", "-Xptxas=--disable-optimizer-constants", POLYNOMIAL)),
    full(
        Trouble(
            "--perf-warnings 0",
            "__launch_bounds__(384, 1)",
            ROLES,
            "__launch_bounds__(384)",
            arch="90a",
        )
    ),
    full(
        Trouble(
            "--perf-warnings 0",
            "__launch_bounds__(1024, 1)",
            KERNEL.format(8),
            "__launch_bounds__(1024, 2)",
            arch="86",
        )
    ),
]


def sources(trouble, fix):
    change = {fix.get("kind"): fix.get("change")}
    text = trouble.source.replace("ATTRIBUTE", change.get("attribute", trouble.attribute))
    files = {"churn.cuh": CHURN, "k.cu": text.replace("ARGUMENT", change.get("argument", ""))}
    return files | ({"leaf.cu": trouble.leaf} if trouble.leaf else {})


def flags_for(trouble, fix, name):
    flags = trouble.flags.split()
    if fix.get("kind") in ("flag", "without-flag") and Path(fix["at"]).name == name:
        flags = [flag for flag in flags if flag.split("=")[0] != fix["change"].split("=")[0]]
        flags += [fix["change"]] if fix["kind"] == "flag" else []
    return [
        f"-gencode=arch=compute_{trouble.arch},code=sm_{trouble.arch}",
        "-dc" if trouble.leaf else "-c",
        *flags,
    ]


def build_plainly(folder, trouble, fix):
    """Returns the kernel's figures by cuobjdump, and ptxas's log."""
    log, objects = "", []
    for name, text in sources(trouble, fix).items():
        (folder / name).write_text(text)
        if name.endswith(".cu"):
            objects.append(name[:-2] + "o")
            log += (
                run(NVCC, *flags_for(trouble, fix, name), "-Xptxas=-v", name, cwd=folder).ok().err
            )
    if trouble.leaf:
        run(NVCC, f"-arch=sm_{trouble.arch}", "-dlink", *objects, "-o", "link.o", cwd=folder).ok()
    return resource_usage(folder / ("link.o" if trouble.leaf else "k.o"))[0]["functions"]["k"], log


@pytest.mark.parametrize(
    "trouble", TROUBLES, ids=lambda trouble: f"{trouble.rule} {trouble.first_fix}"
)
def test_every_fix_builds_and_meets_the_budget(tmp_path, trouble):
    objects = compile_files(
        tmp_path, sources(trouble, {}), *flags_for(trouble, {}, ""), recorded=True
    )
    link = ["--link"] if trouble.leaf else []
    report = cli(
        "check", *link, *objects, *trouble.rule.split(), "--format", "json", cwd=tmp_path
    ).json()
    (violation,) = report["violations"]
    fixes = [fix for fix in violation["fixes"] if fix["kind"] != "edit"]
    assert fixes[0]["change"] == trouble.first_fix
    for number, fix in enumerate(fixes):
        folder = tmp_path / str(number)
        folder.mkdir()
        figures, log = build_plainly(folder, trouble, fix)
        spills = sum(map(int, re.findall(r"(\d+) bytes spill stores", log)))
        if not fix.get("estimated"):
            assert (fix["registers"], fix["stack"], fix["spill_stores"]) == (
                int(figures["REG"]),
                int(figures["STACK"]),
                spills,
            )
        if violation["resource"] == "SPILLS":
            assert spills == 0
        elif violation["resource"] == "PERF_WARNINGS":
            assert "ignored" not in log
        else:
            cli("check", *link, *objects, *trouble.rule.split(), cwd=folder).ok()


# The stack holds the name of the file, so a build from another path would have another figure.
IN_A_HEADER = """#pragma once
#include <cassert>
#include "../churn.cuh"
#define KERNEL(name) \\
  template <int N> __global__ void BOUND name##_step(float* v, int n)
KERNEL(heat) {
  volatile char name[4 * sizeof(__FILE__)];
  name[n] = 1;
  assert(name[n + 1]);
  v[threadIdx.x] = churn<N>(v, n);
}
"""


@pytest.mark.parametrize(
    ("clang", "include"),
    [
        (None, '"ROOT/parts/heat.cuh"'),
        (CLANG_19, "<heat.cuh>"),
        pytest.param(None, "<heat.cuh>", marks=pytest.mark.full),
        pytest.param(CLANG_19, '"ROOT/parts/heat.cuh"', marks=pytest.mark.full),
    ],
    ids=str,
)
def test_a_macro_in_a_header_is_edited_in_an_overlay(tmp_path, clang, include):
    folder = tmp_path / "Zoë"
    source = f'#include {include}\n#include "parts/heat.cuh"\n'.replace("ROOT", str(folder))
    files = {"k.cu": source + "template __global__ void heat_step<72>(float*, int);\n"}

    def build(bound):
        header = IN_A_HEADER.replace("BOUND", bound).replace("\n", "\r\n")
        write(folder, {"churn.cuh": CHURN, "parts/heat.cuh": ""})
        (folder / "parts/heat.cuh").write_bytes(header.encode())
        if clang:
            clang.compile(folder, files, "-O3", "--offload-arch=sm_80", "-Iparts", recorded=True)
        else:
            compile_files(folder, files, "-arch=sm_80", "-c", "-Iparts", recorded=True)

    def sources_now():
        return {file: file.read_bytes() for file in folder.rglob("*.cu*") if file.is_file()}

    build("__launch_bounds__(128)")
    before = sources_now()
    report = cli("check", "k.o", "--regs", "64", "--format", "json", cwd=folder).json()
    assert sources_now() == before
    (fix,) = report["violations"][0]["fixes"]
    assert (fix["change"], fix.get("estimated")) == ("__launch_bounds__(128, 8)", None)
    build(fix["change"])
    functions = resource_usage(folder / "k.o")[0]["functions"]
    (figures,) = (functions[name] for name in functions if "heat_step" in name)
    assert (fix["registers"], fix["stack"]) == (int(figures["REG"]), int(figures["STACK"]))


def test_nothing_is_tried_once_a_header_has_changed(tmp_path):
    """With -lineinfo the rows come from the object, so only the experiment sees the change."""
    files = sources(TROUBLES[0], {})
    compile_files(tmp_path, files, "-arch=sm_80", "-c", "-lineinfo", recorded=True)
    assert "tried: __maxnreg__(64)" in cli("check", "k.o", "--regs", "64", cwd=tmp_path).out
    write(
        tmp_path, {"churn.cuh": "template <int> __device__ float churn(float*, int) { return 1; }"}
    )
    said = cli("check", "k.o", "--regs", "64", cwd=tmp_path).failed().out
    assert "gave other machine code" in said
    assert "tried: " not in said
    assert "in vain" not in said


def test_a_fix_under_lto_is_linked_from_the_edited_source(project):
    lists = """
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
        add_executable(app main.cpp k.cu leaf.cu)
        cuda_budget(app REGS 48)
        """
    caller = CALLER.replace("ATTRIBUTE ", "") + "void go() { k<<<1, 1>>>(nullptr, 0); }\n"
    project.define(lists, {"churn.cuh": CHURN, "leaf.cu": LEAF, "k.cu": caller}).build().failed()
    fix = project.report()["violations"][0]["fixes"][0]
    assert "estimated" not in fix
    project.edit("k.cu", "void k(", f"void {fix['change']} k(")
    project.build().ok()
    figures = resource_usage(project.output("app"))[0]["functions"]["k"]
    assert (fix["registers"], fix["stack"]) == (int(figures["REG"]), int(figures["STACK"]))


def test_a_fix_says_which_other_budget_it_breaks(tmp_path):
    trouble = TROUBLES[0]
    compile_files(tmp_path, sources(trouble, {}), "-arch=sm_80", "-c", recorded=True)
    said = cli("check", "k.o", "--regs", "32", "--spills", "0", cwd=tmp_path).failed().out
    assert "It would break the budget for SPILLS." in said
    below_the_floor = cli("check", "k.o", "--regs", "16", cwd=tmp_path).failed().out
    assert "ptxas takes none below 24" in below_the_floor
    assert "tried:" not in below_the_floor


def test_a_table_that_is_not_const_keeps_literals_out_of_the_bank(tmp_path):
    numbers = [f"{i}.123456789" for i in range(40)]
    source = f"__device__ double terms[] = {{{', '.join(numbers)}}};\n"
    source += re.sub(r"(\d+)\.123456789", r"terms[\1]", POLYNOMIAL)
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-c")
    assert "CONSTANT[2]" not in resource_usage(tmp_path / "k.o")[0]["functions"]["k"]


@pytest.mark.full
def test_a_call_by_name_ends_a_cycle_by_prototype(tmp_path):
    source = """
        struct Gas { __device__ virtual double pressure(double x) const { return 287 * x; } };
        struct Flow { Gas* gas; __device__ virtual double viscosity(double x) const { return gas->pressure(x) + x; } };
        __global__ void make(Flow** flow) { *flow = new Flow; (*flow)->gas = new Gas; }
        __global__ void k(Flow* flow, double* v) { *v = flow->viscosity(*v); }
        """
    for call, unbounded in (("gas->pressure", True), ("gas->Gas::pressure", False)):
        compile_files(
            tmp_path, {"k.cu": source.replace("gas->pressure", call)}, "-arch=sm_80", "-dc"
        )
        log = run(NVCC, "-arch=sm_80", "-dlink", "k.o", "-o", "link.o", cwd=tmp_path).ok().err
        assert ("cannot be statically determined" in log) == unbounded
        assert (
            "may never happen" in cli("check", "link.o", "--stack", "1K", cwd=tmp_path).out
        ) == unbounded


@pytest.mark.full
def test_a_cap_that_breaks_the_link_gets_a_fix_that_links(project):
    files = {
        "churn.cuh": CHURN,
        "leaf.cu": LEAF,
        "k.cu": CALLER.replace("ATTRIBUTE", "__launch_bounds__(256, 4)"),
    }
    project.define("add_executable(app main.cpp k.cu leaf.cu)\ncuda_budget(app)", files)
    assert "caps the kernel at 64 registers" in messages(project.build().failed())
    attribute, flag = project.report()["violations"][0]["fixes"]
    project.edit("k.cu", "__launch_bounds__(256, 4)", attribute["change"])
    project.build().ok()
    project.edit("k.cu", attribute["change"], "__launch_bounds__(256, 4)")
    option = (
        f"set_source_files_properties({flag['at']} PROPERTIES COMPILE_OPTIONS {flag['change']})"
    )
    project.edit("CMakeLists.txt", "cuda_budget(app)", f"cuda_budget(app)\n{option}")
    project.build().ok()
