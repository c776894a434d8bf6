"""`cuda-budget fix` finds edits. Each patch is applied with Git, and built with the plain toolchain."""

import json
import re

import pytest

from harness import (
    LAUNCHER,
    NVCC,
    cli,
    compile_files,
    messages,
    module,
    resource_usage,
    run,
    table,
    write,
)

FULL = pytest.mark.full
UNROLLED = """__global__ void k(const float* in, float* out, int n, int layers) {
  float total = 0;
  for (int l = 0; l < 24; ++l) total += in[(l * layers + n) * 128 + threadIdx.x] * in[l * n];
  out[threadIdx.x] = total;
}
"""
ALIASED = """__global__ void k(const float* in, float* out, const int* unused, float factor) {
  float v[40];
  for (int i = 0; i < 40; ++i) v[i] = in[i * 128 + threadIdx.x];
  for (int i = 0; i < 40; ++i) out[i * 128 + threadIdx.x] = __expf(v[i] * factor);
}
"""
DOUBLE = """__global__ void k(const float4* bodies, float4* force, int n) {
  const float4 me = bodies[threadIdx.x];
  float4 f = {};
  for (int j = 0; j < n; ++j) {
    const float x = bodies[j].x - me.x, y = bodies[j].y - me.y, z = bodies[j].z - me.z;
    const float s = bodies[j].w * pow(x * x + y * y + z * z + 0.01f, -1.5);
    f.x += s * x; f.y += s * y; f.z += s * z;
  }
  force[threadIdx.x] = f;
}
"""
INDEXED = """__global__ void k(const unsigned* in, unsigned* out) {
  unsigned words[16];
  for (int i = 0; i < 16; ++i) words[i] = in[i * 128 + threadIdx.x];
  unsigned h = 0;
  for (int r = 0; r < 640; ++r) {
    words[r % 16] += __funnelshift_l(words[(r + 5) % 16], words[(r + 9) % 16], 7) ^ h;
    h = h * 31 + (words[r % 16] ^ (h >> 3));
  }
  out[threadIdx.x] = h;
}
"""
INLINED = """__device__ inline float combine(float v, volatile float* work, int parts) {
  work[blockIdx.x] = v;
  int part = 0;
  do v += powf(work[part], v) / (part + 1); while (++part < parts);
  return v;
}
__global__ void k(float* out, float* work, int parts) {
#pragma unroll
  for (int i = 0; i < 12; ++i)
    out[i * 32 + threadIdx.x] = combine(out[i * 32 + threadIdx.x], work + i * 64, parts);
}
"""
TWO_LOOPS = UNROLLED.replace(
    "  out[",
    "  for (int l = 0; l < 24; ++l) total *= in[(l * n + layers) * 64 + threadIdx.x] + in[l * layers];\n  out[",
)
LAUNCH = "void run() { k<<<1, 1>>>(nullptr, nullptr, 1, 1); }\n"


def search(folder, source, rule, *flags):
    write(folder, {"k.cu": ""})
    (folder / "k.cu").write_bytes(source.encode())
    run(LAUNCHER, NVCC, "-arch=sm_80", "-c", "k.cu", cwd=folder).ok()
    return cli("fix", "k.o", *rule.split(), *flags, cwd=folder)


def violation_of(folder, source, rule):
    return search(folder, source, rule, "--format", "json").json()["violations"][0]


@pytest.mark.parametrize(
    ("source", "rule", "change", "effect"),
    [
        (UNROLLED.replace("\n", "\r\n"), "--regs 20", "#pragma unroll 1 at k.cu:3", "same"),
        (ALIASED, "--regs 32", "__restrict__ on ", "assumes"),
        (DOUBLE, "--regs 32", "single precision at k.cu:6", "changes-results"),
        (INDEXED, "--stack 0", "#pragma unroll 16 at k.cu:5", "same"),
        (INLINED, "--code 12K", "__noinline__ on combine", "same"),
        (TWO_LOOPS, "--regs 20", "#pragma unroll 1 at k.cu:3, k.cu:4", "same"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_patch_gives_the_figures_that_it_promises(tmp_path, source, rule, change, effect):
    fixes = violation_of(tmp_path, source, rule)["fixes"]
    (fix,) = (fix for fix in fixes if fix["change"].startswith(change))
    assert (fix["effect"], "unused" in fix["change"], (tmp_path / "k.cu").read_bytes()) == (
        effect,
        False,
        source.encode(),
    )
    assert [each.get("trade", False) for each in fixes] == sorted(
        each.get("trade", False) for each in fixes
    )
    (tmp_path / "fix.patch").write_bytes(fix["patch"].encode())
    run("git", "apply", "fix.patch", cwd=tmp_path).ok()
    log = run(NVCC, "-arch=sm_80", "-Xptxas=-v", "-c", "k.cu", cwd=tmp_path).ok().err
    plain = [
        max(map(int, re.findall(rf"(\d+) {words}", log)))
        for words in ("registers", "bytes spill stores", "bytes stack")
    ]
    assert plain == [fix["registers"], 0, 0]
    cli("check", "k.o", *rule.split(), cwd=tmp_path).ok()
    edited = (tmp_path / "k.cu").read_bytes()
    assert edited.count(b"\r") in (0, edited.count(b"\n"))


def first_row(folder, source, rule):
    compile_files(folder, {"k.cu": source}, "-arch=sm_80", "-c", "-lineinfo")
    found = cli("check", "k.o", *rule.split(), "--format", "json", cwd=folder).json()["violations"][
        0
    ]
    assert sum(row["amount"] for row in found["where"]) == found["used"]
    return found["where"][0]


def test_rows_name_what_the_author_knows(tmp_path):
    accumulators = """
        __device__ float4 load(const float* p) { return *(const float4*)p; }
        __global__ void k(float* out, const float* a, int n) {
          float sums[64];
          for (int i = 0; i < 64; i += 4) {
            float4 bias = load(a + i * 32 + threadIdx.x * 4);
            sums[i] = bias.x; sums[i + 1] = bias.y; sums[i + 2] = bias.z; sums[i + 3] = bias.w;
          }
        #pragma unroll 1
          for (int j = 0; j < n; ++j)
            for (int i = 0; i < 64; ++i) sums[i] = sums[i] * a[j] + i;
          for (int i = 0; i < 64; ++i) out[i * 32 + threadIdx.x] = sums[i];
        }
        """
    row = first_row(tmp_path, accumulators, "--regs 48")
    assert (row["variable"], row["declared_at"], row["amount"]) == ("sums", "k.cu:3", 64)
    row = first_row(tmp_path, UNROLLED, "--regs 20")
    assert (row["at"], row.get("variable"), row["unrolled"]) == (["k.cu:3"], None, True)
    row = first_row(tmp_path, INDEXED, "--stack 0")
    assert (row["variable"], row["because_at"]) == ("words", "k.cu:6")
    row = first_row(tmp_path, INLINED, "--code 1K")
    assert (row["inlined"], row["copies"]) == ("combine", 12)
    row = first_row(tmp_path, DOUBLE, "--literals 0")
    assert (row["at"], row["what"]) == (["k.cu:6"], "in double precision")


def test_the_accumulator_of_a_tensor_core(tmp_path):
    source = """
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k(const half* in, float* out, int n) {
          fragment<accumulator, 16, 16, 16, float> tiles[8];
          for (int i = 0; i < 8; ++i) fill_fragment(tiles[i], 0.f);
          for (int j = 0; j < n; ++j) {
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            fragment<matrix_b, 16, 16, 16, half, col_major> b;
            load_matrix_sync(a, in + j * 256, 16);
            load_matrix_sync(b, in + j * 512, 16);
            for (int i = 0; i < 8; ++i) {
              a.x[0] += half(1);
              mma_sync(tiles[i], a, b, tiles[i]);
            }
          }
          for (int i = 0; i < 8; ++i) store_matrix_sync(out + i * 256, tiles[i], 16, mem_row_major);
        }
        """
    row = first_row(tmp_path, source, "--regs 48")
    assert (row["variable"], row["amount"] >= 56) == ("tiles", True)


def test_apply_makes_only_what_it_is_allowed_to(tmp_path):
    said = search(tmp_path, DOUBLE, "--regs 32 --spills 0", "--apply")
    assert (said.code, "--allow changes-results" in said.err, (tmp_path / "k.cu").read_text()) == (
        1,
        True,
        DOUBLE,
    )
    rule = ("fix", "k.o", "--regs", "32", "--spills", "0", "--apply", "--allow", "changes-results")
    write(tmp_path, {"k.cu": DOUBLE + "// A comment changes no code.\n"})
    said = cli(*rule, cwd=tmp_path)
    assert (said.code, "has changed since the build" in said.err) == (2, True)
    search(tmp_path, DOUBLE, " ".join(rule[2:])).ok()
    assert "powf(" in (tmp_path / "k.cu").read_text()


def test_a_second_search_compiles_nothing(tmp_path):
    first = search(tmp_path, UNROLLED, "--regs 20", "--verbose", "--format", "sarif").ok()
    second = cli("fix", "k.o", "--regs", "20", "--verbose", "--format", "sarif", cwd=tmp_path).ok()
    assert (": done in" in first.err, ": done in" in second.err, second.out) == (
        True,
        False,
        first.out,
    )
    fix = json.loads(second.out)["runs"][0]["results"][0]["fixes"][0]
    (replacement,) = fix["artifactChanges"][0]["replacements"]
    assert (replacement["deletedRegion"]["startLine"], replacement["insertedContent"]["text"]) == (
        3,
        "#pragma unroll 1\n",
    )


@pytest.mark.parametrize(
    "kind", ["whole", pytest.param("rdc", marks=FULL), pytest.param("lto", marks=FULL)]
)
def test_a_build_offers_the_edit_and_fix_makes_it(project, kind):
    lists = (
        "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\n" * (kind == "lto")
        + """
add_library(parts STATIC k.cu)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE parts)
cuda_budget(app REGS 24)
"""
    )
    files = {
        "k.cuh": UNROLLED,
        "k.cu": '#include "k.cuh"\n' + LAUNCH,
        "main.cpp": "void run();\nint main() { run(); }\n",
    }
    project.define(lists, files, archs="80 90", rdc=kind != "whole")
    said = messages(project.build().failed())
    # How many edits a build tries depends on the machine's load.
    assert ("cuda-budget fix" in said, "bytes stack frame" in said) == (True, False), said
    assert "+ #pragma unroll" in cli("fix", project.binary, "--apply").ok().text
    project.build().ok()


def test_an_edit_to_a_header_is_held_against_other_targets(project):
    """Without its unrolling, the other kernel's array would go to the stack."""
    header = """
        template <class F> __device__ void each(F f) {
        #pragma unroll
          for (int l = 0; l < 24; ++l) f(l);
        }
        """
    first = UNROLLED.replace("for (int l = 0; l < 24; ++l) ", "each([&](int l) { ").replace(
        "n];", "n]; });"
    )
    second = "__global__ void other(int* p) { int a[24]; each([&](int l) { a[l] = p[l]; }); each([&](int l) { p[l] = a[23 - l]; }); }\n"
    lists = """
        add_executable(app main.cpp k.cu)
        add_executable(tool main.cpp other.cu)
        cuda_budget(app REGS 20)
        cuda_budget(tool STACK 0)
        """
    include = '#include "each.cuh"\n'
    project.define(
        lists,
        {"each.cuh": header, "k.cu": include + first, "other.cu": include + second},
        rdc=False,
    )
    project.build("--", "-k0").failed()
    said = cli("fix", project.binary, "--apply").failed().out
    assert "would break the budget for tool's STACK of other" in said
    assert "unroll 1" not in (project.source / "each.cuh").read_text()


def test_a_bound_keeps_its_template_argument(tmp_path):
    source = ALIASED.replace(
        "__global__ void k", "template <int B> __global__ void __launch_bounds__(B) k"
    )
    source += "void run() { k<128><<<1, 128>>>(0, 0, 0, 1); k<512><<<1, 512>>>(0, 0, 0, 1); }\n"
    violations = search(tmp_path, source, "--regs 40", "--format", "json").json()["violations"]
    changes = [fix["change"] for violation in violations for fix in violation["fixes"]]
    assert any(change.startswith("__launch_bounds__(B, ") for change in changes), changes


def test_a_flag_is_a_patch_to_cmake(project):
    source = "__global__ void k(float* p) { p[threadIdx.x] = sinf(p[threadIdx.x]); }\n"
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app CODE 512)", {"k.cu": source}, rdc=False
    )
    project.build().failed()
    cli("fix", project.binary, "--apply", "--allow", "changes-results").ok()
    assert "--use_fast_math" in (project.source / "CMakeLists.txt").read_text()
    project.build().ok()


def test_a_table_is_moved_out_of_a_bank_that_overflows(project):
    files = {
        "big.cuh": "extern __constant__ char big[40000];\n",
        "a.cu": '#include "big.cuh"\n' + table("big", 40000),
        "b.cu": '#include "big.cuh"\n'
        + table("small", 30000)
        + "__global__ void k(char* p) { *p = big[*p]; }\n",
    }
    project.define("add_executable(app main.cpp a.cu b.cu)\ncuda_budget(app CMEM 60K)", files)
    project.build().failed()
    assert "leaves 30,000 bytes" in cli("fix", project.binary, "--apply").ok().out
    project.build().ok()
    assert resource_usage(project.output("app"))[0]["common"]["CONSTANT[3]"] == "30000"
    assert module(project.report())["constant"]["used"] == 30000


def test_tables_in_a_header_get_one_definition(project):
    user = '#include "gains.cuh"\n__global__ void {}(float* p) {{ *p = dsp::gains[threadIdx.x] + taps[threadIdx.x]; }}'
    files = {
        "gains.cuh": "namespace dsp {\nstatic __constant__ float gains[3000] = {1, 2};\n}\n__constant__ static float taps[3000];\n",
        **{f"{name}.cu": user.format(name) for name in "abc"},
    }
    project.define("add_executable(app main.cpp a.cu b.cu c.cu)\ncuda_budget(app CMEM 30K)", files)
    project.build().failed()
    said = cli("fix", project.binary, "--apply", "--allow", "assumes").ok().out
    assert "if the copies hold the same data" in said
    assert "extern __constant__ float gains[3000];" in (project.source / "gains.cuh").read_text()
    project.build().ok()
    assert resource_usage(project.output("app"))[0]["common"]["CONSTANT[3]"] == "24000"
