"""The command line on Clang's files. Each piece of advice is applied, with Clang's own flags."""

import re

import pytest

from clangs import CLANG_19, CLANG_22, assert_equals_cuobjdump
from harness import CHURN, by_name, cli, module, report_of, resource_usage, table, write
from sizes import BLUR, launcher_of, size_of, stored_in
from test_cases import full
from test_fixes import KERNEL, POLYNOMIAL
from test_size_savings import MATHS

SM_80 = ("-O3", "--offload-arch=sm_80")
NEW_DRIVER = ("--offload-new-driver", "-fgpu-rdc")
BOTH = [CLANG_19, full(CLANG_22)]
PRIVATE = """
    static __global__ void hidden(float* v) { *v = 1; }
    namespace { template <int N> __global__ void unnamed(float* v) { *v = N; } }
    void run_private(float* v) { hidden<<<1, 1>>>(v); unnamed<3><<<1, 1>>>(v); }
    int main() {}
    """


@pytest.mark.parametrize("clang", BOTH, ids=str)
def test_the_new_drivers_objects_and_what_becomes_of_them(tmp_path, clang):
    files = {"a.cu": table("left", 400), "b.cu": table("right", 300) + PRIVATE}
    objects = clang.compile(tmp_path, files, *SM_80, *NEW_DRIVER)
    clang.link(tmp_path, *SM_80, "--offload-link", *objects, "-o", "app").ok()
    program = report_of("app", cwd=tmp_path)
    assert_equals_cuobjdump(program, tmp_path / "app")
    assert module(program)["kind"] == "rdc"
    names = {"read_left", "read_right", "hidden", "(anonymous namespace)::unnamed<3>"}
    assert set(by_name(module(program)["kernels"])) == names

    link = cli("report", "--link", *objects, "--format", "json", cwd=tmp_path, env=clang.env).json()
    assert_equals_cuobjdump(link, tmp_path / "app")
    assert by_name(module(link)["constant"]["symbols"])["right"]["source"] == "b.cu"

    clang.link(tmp_path, *objects, "-o", "empty").ok()
    assert resource_usage(tmp_path / "app")
    said = cli("check", "empty", "--cmem", "1K", cwd=tmp_path).failed().out
    assert "has lost the device code of 4 kernels" in said


@pytest.mark.full
def test_an_openmp_region_has_the_figures_that_ptxas_gives(tmp_path):
    region = "void twice(float* v) {\n#pragma omp target map(tofrom : v[0 : 1])\n*v *= 2;\n}\n"
    write(tmp_path, {"a.cpp": region})
    flags = (*SM_80, "-fopenmp", "-nogpulib", "-Xcuda-ptxas", "-v")
    log = CLANG_19.run(tmp_path, *flags, "-c", "a.cpp").ok().err
    (kernel,) = module(report_of("a.o", cwd=tmp_path))["kernels"]
    assert kernel["name"] == "twice::{omp target#2}"
    assert kernel["registers"] == int(re.search(r"Used (\d+) registers", log)[1])


def fixes():
    heavy = KERNEL.format(72)
    yield CLANG_19, "--regs 64", heavy, "", "-O3", "-Xcuda-ptxas --maxrregcount=64"
    for clang in (CLANG_19, CLANG_22):
        for row in (
            ("--regs 64", heavy, "__launch_bounds__(128)", "-O3", "__launch_bounds__(128, 8)"),
            ("--spills 0", heavy, "__launch_bounds__(256, 4)", "-O3", "__launch_bounds__(256, 3)"),
            (
                "--spills 0",
                heavy,
                "",
                "-O3 -Xcuda-ptxas --maxrregcount=32",
                "-Xcuda-ptxas --maxrregcount=80",
            ),
            ("--stack 0", KERNEL.format(8), "", "-O0", "-O3"),
            ("--stack 0", KERNEL.format(8), "", "-O0 -gline-tables-only", "-O3"),
            ("--literals 0", POLYNOMIAL, "", "-O3", "-Xcuda-ptxas --disable-optimizer-constants"),
        ):
            yield full(clang, *row)


@pytest.mark.parametrize(
    ("clang", "rule", "source", "attribute", "flags", "change"),
    list(fixes()),
    ids=lambda value: str(value)[:30],
)
def test_a_tried_fix_gives_the_promised_figures(
    tmp_path, clang, rule, source, attribute, flags, change
):
    def build(fix):
        changed = {fix.get("kind"): fix.get("change")}
        text = source.replace("ATTRIBUTE", changed.get("attribute", attribute))
        files = {"churn.cuh": CHURN, "k.cu": text.replace("ARGUMENT", changed.get("argument", ""))}
        words = f"--offload-arch=sm_80 {flags} {changed.get('flag', '')}".split()
        clang.compile(tmp_path, files, *words, recorded=True)
        return cli("check", "k.o", *rule.split(), "--format", "json", cwd=tmp_path).json()

    (violation,) = build({})["violations"]
    # Asking for lines changes unoptimised code, so they cannot be found afterwards.
    assert violation.get("obstacle") == ("other-code" if flags == "-O0" else None)
    if violation["resource"] != "LITERALS" and flags != "-O0":
        assert sum(row["amount"] for row in violation["where"]) == violation["used"]
        assert any(row["at"] for row in violation["where"])
    fix = violation["fixes"][0]
    assert fix["change"] == change
    assert build(fix)["verdict"] == "pass"
    figures = resource_usage(tmp_path / "k.o")[0]["functions"]["k"]
    assert (fix["registers"], fix["stack"]) == (int(figures["REG"]), int(figures["STACK"]))


@pytest.mark.full
@pytest.mark.parametrize("clang", [CLANG_19, CLANG_22], ids=str)
def test_only_data_that_is_not_const_leaves_the_bank(tmp_path, clang):
    def check(declared):
        source = (
            f"{declared} int gain[500] = {{1, 2}};\n__global__ void k(int* v) {{ *v = gain[*v]; }}"
        )
        clang.compile(tmp_path, {"k.cu": source}, *SM_80)
        return cli("check", "k.o", "--cmem", "1K", cwd=tmp_path)

    assert "Declare it __device__ and not const" in check("__constant__").failed().out
    check("__device__ const").failed()
    check("__device__").ok()


@pytest.mark.full
@pytest.mark.parametrize("clang", [CLANG_19, CLANG_22], ids=str)
def test_the_flags_that_show_lines_and_recursion(tmp_path, clang):
    def check(source, rule, *flags):
        clang.compile(tmp_path, {"churn.cuh": CHURN, "k.cu": source}, *SM_80, *flags)
        return cli("check", "k.o", *rule.split(), cwd=tmp_path, env=clang.env).out

    heavy = KERNEL.format(72).replace("ATTRIBUTE", "")
    assert "-gline-tables-only is enough" in check(heavy, "--regs 64")
    plain = resource_usage(tmp_path / "k.o")[0]["functions"]
    assert "churn.cuh:6" in check(heavy, "--regs 64", "-gline-tables-only")
    assert resource_usage(tmp_path / "k.o")[0]["functions"] == plain

    recursive = """
        __device__ __noinline__ int f(int* p, int n) { return n < 2 ? *p : f(p, n - 1) * f(p + 1, n - 2); }
        __global__ void k(int* p) { *p = f(p, *p); }
        """
    # The ptxas of CUDA 12.4 marks the stack as unknown by itself.
    hint = "unbounded" if clang.cuda == "12.4" else "--cuda-include-ptx=all"
    assert hint in check(recursive, "--stack 1K", "--no-cuda-include-ptx=all")
    assert "unbounded" in check(recursive, "--stack 1K", "--cuda-include-ptx=all")


@pytest.mark.full
@pytest.mark.parametrize(
    ("clang", "kind", "flags"),
    [
        (CLANG_19, "compress", ""),
        (CLANG_19, "drop-lineinfo", "-gline-tables-only"),
        (CLANG_19, "drop-debug", "-g --cuda-noopt-device-debug"),
        (CLANG_22, "compress", ""),
        (CLANG_22, "compress-harder", "--cuda-include-ptx=all -Xcuda-fatbinary -compress-all"),
        (CLANG_22, "drop-lineinfo", "-g"),
    ],
    ids=str,
)
def test_a_saving_is_kept(tmp_path, clang, kind, flags):
    def build(*more):
        files = {"blur.cuh": BLUR, "red.cu": launcher_of("red", 300) + MATHS}
        clang.compile(tmp_path, files, *SM_80, *flags.split(), *more, recorded=True)
        return stored_in(tmp_path / "red.o")

    before = build()
    savings = size_of("red.o", "--exact", cwd=tmp_path)["savings"]
    (saving,) = (saving for saving in savings if saving["kind"] == kind)
    after = build(*saving["change"].removeprefix("compile with ").split())
    assert saving["saves"] == pytest.approx(before - after, rel=0.1)
