"""Spills are ptxas's own figures, with its log or without."""

import re

import pytest

from harness import NVCC, by_name, compile_files, module, record_of, report_of, run, write

SPILLS_ON_SM_80_ONLY = """
#if __CUDA_ARCH__ == 800
#define N 300
#else
#define N 2
#endif
__device__ QUALIFIER float f(const volatile float* p) {
  float v[N], s = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) v[i] = p[i * 32 + threadIdx.x];
#pragma unroll
  for (int i = N - 1; i >= 0; --i) s = s * v[i] + v[i * 7 % N] + p[i];
  return s;
}
"""
KERNEL = "__global__ void k(float* p) { *p = f(p); }\nvoid run() { k<<<1, 1>>>(nullptr); }\n"


def logged_stores(folder, *arguments):
    log = run(NVCC, "-arch=sm_80", "-Xptxas=-v", *arguments, cwd=folder).ok().err
    return sum(int(amount) for amount in re.findall(r"(\d+) bytes spill stores", log))


def test_threads_keep_architectures_apart(project):
    files = {
        "f.cu": SPILLS_ON_SM_80_ONLY.replace("QUALIFIER", ""),
        "k.cu": "__device__ float f(const volatile float*);\n" + KERNEL,
    }
    project.define(
        "add_executable(app main.cpp k.cu f.cu)\ncuda_budget(app SPILLS 0)", files, archs="80 90"
    )
    project.configure("-DCMAKE_CUDA_FLAGS=--threads 2").ok()
    project.build().failed()
    found = [(v["arch"], v["used"]) for v in project.report()["violations"]]
    assert found == [("sm_80", logged_stores(project.source, "-dc", "f.cu"))]


@pytest.mark.parametrize("qualifier", ["__forceinline__", "__noinline__"])
def test_an_object_with_no_log_shows_its_own_spills(tmp_path, qualifier):
    write(tmp_path, {"k.cu": SPILLS_ON_SM_80_ONLY.replace("QUALIFIER", qualifier) + KERNEL})
    stores = logged_stores(tmp_path, "-c", "k.cu")
    kernel = module(report_of(tmp_path / "k.o"))["kernels"][0]
    assert (
        0
        < kernel["spill_stores"]
        <= stores
        <= kernel.get("spill_stores_at_most", kernel["spill_stores"])
    )


def test_spills_to_shared_memory_count(tmp_path):
    kernel = "__global__ void __launch_bounds__(32) k(float* p) { PRAGMA *p = f(p); }"
    source = SPILLS_ON_SM_80_ONLY.replace("QUALIFIER", "__forceinline__") + kernel
    write(tmp_path, {"plain.cu": source.replace("PRAGMA", "")})
    pragma = r'asm volatile(".pragma \"enable_smem_spilling\";");'
    compile_files(
        tmp_path, {"k.cu": source.replace("PRAGMA", pragma)}, "-arch=sm_80", "-c", recorded=True
    )
    found = module(report_of(tmp_path / "k.o"))["kernels"][0]
    assert found["shared"] > 0
    assert found["spill_stores"] >= found["shared"] // 32 > logged_stores(tmp_path, "-c", "k.cu")


def test_dynamic_parallelism_has_a_figure(project):
    source = """
        __global__ void child(int* p) { *p = 1; }
        __global__ void parent(int* p) { child<<<1, 1>>>(p); }
        void run() { parent<<<1, 1>>>(nullptr); }
        """
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app SPILLS 1M)", {"k.cu": source}
    ).build().ok()
    assert by_name(module(project.report())["kernels"])["parent"]["spill_stores"] is not None


def test_cubin_target_has_a_record(new_project):
    lists = "add_library(k OBJECT k.cu)\nset_target_properties(k PROPERTIES CUDA_CUBIN_COMPILATION ON)\ncuda_budget(k SPILLS 0)"
    source = SPILLS_ON_SM_80_ONLY.replace("QUALIFIER", "__forceinline__") + KERNEL
    project = new_project(cmake="4.4").define(lists, {"k.cu": source}, archs="80-real", rdc=False)
    project.build().failed()
    stores = logged_stores(project.source, "-cubin", "k.cu")
    assert project.report("k")["violations"][0]["used"] == stores
    cubin = next(project.binary.rglob("*.cubin.budget.json")).with_suffix("").with_suffix("")
    assert module(record_of(cubin))["kernels"][0]["spill_stores"] == stores
