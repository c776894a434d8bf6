"""A doubt never reads as a plain pass."""

import re

import pytest

from harness import (
    CUOBJDUMP,
    LAUNCHER,
    NVCC,
    TOOLS,
    cli,
    compile_files,
    report_of,
    run,
    table,
    toolkit,
    write,
)

FULL = pytest.mark.full
ALLOCA = """
    #include <alloca.h>
    __global__ void grows(int* p, int n) {
      int* a = (int*)alloca(n * 4);
      for (int i = 0; i < n; ++i) a[p[i]] = i;
      *p = a[n / 2];
    }
    __global__ void fixed(int* p, int n) { int a[8]; for (int i = 0; i < n; ++i) a[p[i]] = i; *p = a[n] / *p; }
    """


@pytest.mark.parametrize(
    ("cuda", "archs", "flags"),
    [
        ("13.0", (80, 90, 120), ()),
        pytest.param("13.0", (75, 86, 100, 103), (), marks=FULL),
        pytest.param("13.0", (75, 90, 100), ("-G",), marks=FULL),
        pytest.param("13.0", (75, 90, 120), ("-rdc=true",), marks=FULL),
        pytest.param("12.9", (52, 61, 70), (), marks=FULL),
    ],
)
def test_alloca_is_seen_with_no_ptx(tmp_path, needs, cuda, archs, flags):
    codes = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
    compile_files(tmp_path, {"k.cu": ALLOCA}, "-c", *codes, *flags, nvcc=needs(toolkit(cuda)))
    found = cli("check", "k.o", "--stack", "4K", "--format", "json", cwd=tmp_path).failed().json()
    assert {(v["kernel"], v["arch"]) for v in found["violations"]} == {
        ("grows", f"sm_{arch}") for arch in archs
    }


def test_a_baseline_doubts_the_stack_that_a_limit_doubts(tmp_path):
    source = """
        __device__ __noinline__ int walk(int* p, int n) {{ return n < 2 ? *p : {}; }}
        __global__ void k(int* p) {{ *p = walk(p, *p); }}
        """
    flags = ("-c", "-gencode=arch=compute_80,code=sm_80")
    compile_files(tmp_path, {"k.cu": source.format("p[n]")}, *flags)
    rule = ("check", "k.o", "--baseline", "base.json", "--guard", "STACK")
    cli(*rule, "--accept", cwd=tmp_path).ok()
    compile_files(tmp_path, {"k.cu": source.format("walk(p, n - 1) * walk(p + 1, n - 2)")}, *flags)
    for command in (rule, ("check", "k.o", "--stack", "1K")):
        assert "may need more stack" in cli(*command, cwd=tmp_path).out


@pytest.mark.parametrize("flag", ["-w", "-Xptxas=--disable-warnings"])
def test_a_silenced_log_is_no_proof_of_no_warnings(tmp_path, flag):
    source = "__global__ void __launch_bounds__(1024, 8) k(int* p) { *p = 1; }\n"
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-c", flag, recorded=True)
    said = cli("check", "k.o", "--perf-warnings", "0", cwd=tmp_path).failed().out
    assert "PERF_WARNINGS was not measured" in said


@pytest.mark.parametrize("cap", [8, 300])
def test_an_ignored_cap_is_one_warning_for_its_file(tmp_path, cap):
    write(tmp_path, {"k.cu": table("a", 16) + table("b", 16)})
    log = run(
        LAUNCHER, NVCC, "-arch=sm_80", f"-maxrregcount={cap}", "-c", "k.cu", cwd=tmp_path
    ).ok()
    assert "warning" in log.err
    found = cli("check", "k.o", "--perf-warnings", "0", "--format", "json", cwd=tmp_path).json()
    assert ({v["kernel"] for v in found["violations"]}, len(found["findings"])) == (
        {"read_a", "read_b"},
        1,
    )


def test_spills_that_the_log_leaves_out(tmp_path):
    """They lie in ptxas's helper for division. The source has no array in memory, so each store is a spill."""
    source = """
        __global__ void __launch_bounds__(64, 16) faces(double* p) {
          double v[22], best = 0;
        #pragma unroll
          for (int i = 0; i < 22; ++i) v[i] = p[i * 64 + threadIdx.x];
        #pragma unroll
          for (int i = 0; i < 6; ++i) best = fmax(best, v[i] * v[i + 7] - v[i + 1] * v[i + 9]);
          double a = v[0] / sqrt(best);
          p[threadIdx.x] = a;
        #pragma unroll
          for (int i = 1; i < 22; ++i) p[i * 64 + threadIdx.x] = i % 4 ? v[i] * a : v[i] / (a + v[i - 1]);
        }
        """
    compile_files(
        tmp_path, {"k.cu": source}, "-arch=sm_80", "-c", recorded=True, nvcc=toolkit("13.0")
    )
    stores = re.findall(r" STL(\.\d+)? ", run(CUOBJDUMP, "-sass", tmp_path / "k.o").ok().out)
    stored = sum(int(bits[1:] or 32) // 8 for bits in stores)
    found = cli("check", "k.o", "--spills", "0", "--format", "json", cwd=tmp_path).failed().json()
    violation = found["violations"][0]
    assert violation["used"] == stored == sum(row["amount"] for row in violation["where"])


@pytest.mark.parametrize("kept_sections", [1, 6, 12])
def test_a_cubin_whose_end_is_zeros(tmp_path, kept_sections):
    write(tmp_path, {"k.cu": table("big", 4000)})
    run(NVCC, "-arch=sm_80", "-cubin", "k.cu", cwd=tmp_path).ok()
    whole = (tmp_path / "k.cubin").read_bytes()
    kept = int.from_bytes(whole[0x28:0x30], "little") + kept_sections * 64
    (tmp_path / "k.cubin").write_bytes(whole[:kept].ljust(len(whole), b"\0"))
    said = cli("check", "k.cubin", "--cmem", "1K", cwd=tmp_path)
    assert (said.code, "damaged" in said.err) == (2, True)


@pytest.mark.parametrize("is_bsd", [False, pytest.param(True, marks=FULL)])
def test_archives_with_tables_and_one_that_is_cut_between_members(tmp_path, needs, is_bsd):
    compile_files(
        tmp_path, {"a.cu": table("a", 100), "b.cu": table("b", 4000)}, "-arch=sm_80", "-c"
    )
    archiver = (
        (needs(TOOLS / "clang-22/bin/llvm-ar"), "--format=bsd", "rcs")
        if is_bsd
        else ("ar", "rcsl", "-lm")
    )
    run(*archiver, "l.a", "a.o", "b.o", cwd=tmp_path).ok()
    run("ar", "rcsT", "thin.a", "l.a", cwd=tmp_path).ok()
    for name in ("l.a", "thin.a"):
        assert sorted(m["constant"]["used"] for m in report_of(name, cwd=tmp_path)["modules"]) == [
            100,
            4000,
        ], name
    whole = (tmp_path / "l.a").read_bytes()
    (tmp_path / "cut.a").write_bytes(whole[: whole.rindex(b"#1/" if is_bsd else b"b.o/ ")])
    said = cli("check", "cut.a", "--cmem", "1K", cwd=tmp_path)
    assert (said.code, "truncated" in said.err) == (2, True)


def test_a_check_of_nothing_fails(project):
    project.define("add_executable(app main.cpp)", find=False).build().ok()
    assert "nothing was checked" in cli("check", project.binary).failed().out
    cli("check", project.output("app")).failed()
    cli("report", project.binary).ok()
