"""Projects with a little of everything that the page can show."""

import shutil
from pathlib import Path

from harness import CHURN, CLI, NVCC, PREFIX, Project, run

# As a path this is a folder named "<" with another inside it.
HOSTILE = "</script><img src=x onerror=document.title=1>"
VARIANTS = 60
VIEWS = ("summary", "bank", "kernels", "data", "files", "size", "changes")

FILES = {
    "CMakeLists.txt": f"""
cmake_minimum_required(VERSION 3.20)
project(sample CUDA)
set(CMAKE_CUDA_STANDARD 17)
find_package(CudaBudget REQUIRED)

add_executable(a_tool tool.cu)
set_target_properties(a_tool PROPERTIES CUDA_ARCHITECTURES 80-real)
cuda_budget(a_tool REGS 64)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(physics STATIC "{HOSTILE}/physics.cu")
target_include_directories(physics PRIVATE .)
add_executable(app app.cu)
target_link_libraries(app PRIVATE physics)
add_dependencies(app a_tool)
cuda_budget(app CMEM 32K REGS 255 THREADS 256)

add_executable(unbuilt EXCLUDE_FROM_ALL tool.cu)
cuda_budget(unbuilt)
""",
    "size.cuh": "#define GAINS 1000\n",
    "tables.cuh": """
#include "size.cuh"
static __constant__ float gain[GAINS];
#if GAINS > 1000
static __constant__ float bias[100];
#define BIAS(i) bias[i]
#else
#define BIAS(i) 0
#endif
inline __constant__ float weights[500];
""",
    f"{HOSTILE}/physics.cu": """
#include "tables.cuh"
__constant__ char flags[3];
__constant__ double forgotten[300];
__device__ float totals[50];

__device__ __noinline__ float hungry(const float* in) {
  __shared__ float scratch[GAINS / 4];
  float live[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) live[i] = in[i * 33];
  scratch[threadIdx.x] = gain[threadIdx.x] + weights[threadIdx.x] + flags[threadIdx.x] + BIAS(threadIdx.x);
  __syncthreads();
  for (int round = 0; round < in[0]; ++round) {
#pragma unroll
    for (int i = 0; i < 64; ++i) live[i] = live[i] * live[(i + 7) % 64] + scratch[round];
  }
  return live[0] + totals[threadIdx.x];
}
__device__ int walk(const int* tree, int at) {
  return at ? walk(tree, tree[at]) * walk(tree, tree[at + 1]) + 1 : 0;
}
""",
    "app.cu": """
#include "tables.cuh"
struct img;
template <class T> __constant__ char table[255];
__device__ float hungry(const float*);
__device__ int walk(const int*, int);
__global__ void heavy(float* data) { *data = hungry(data); }
__global__ void search(int* tree) { *tree = walk(tree, *tree); }
template <class T> __global__ void light(float* data, int i) {
  *data = gain[i] + weights[i] + table<T>[i] + BIAS(i);
}
#if GAINS > 1000
__global__ void added(float* data) { *data = 1; }
#else
__global__ void dropped(int* data, int i) { data[i] = i; }
#endif
template __global__ void light<img>(float*, int);
int main() {}
""",
    "tool.cu": """
template <int N> __global__ void tile(float* data) {
  __shared__ float cells[N * 32];
  cells[threadIdx.x] = *data;
  __syncthreads();
  *data = cells[N];
}
int main() {}
"""
    + "".join(f"template __global__ void tile<{n + 1}>(float*);\n" for n in range(VARIANTS)),
}


def expect(*command: str | Path, status: int = 0) -> str:
    result = run(*command)
    assert result.code == status, result.text
    return result.out


def cuda_budget(*arguments: str | Path, status: int = 0) -> str:
    return expect(CLI, *arguments, status=status)


def html_of(folder: Path, *arguments: str | Path, status: int = 0) -> Path:
    cuda_budget(*arguments, "--format", "html", "-o", folder / "page.html", status=status)
    return folder / "page.html"


def shown(figure: float | None) -> str:
    return "not measured" if figure is None else f"{round(figure, 2):,}"


def build_twice(folder: Path) -> None:
    """Leaves the reports of a green build in passing/, and of the next, red one in failing/."""
    source, build = folder / "source", folder / "build"
    for name, text in FILES.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    settings = [
        f"-DCMAKE_PREFIX_PATH={PREFIX}",
        f"-DCMAKE_CUDA_COMPILER={NVCC}",
        "-DCMAKE_CUDA_ARCHITECTURES=80-real;90-real",
    ]
    expect("cmake", "-S", source, "-B", build, "-GNinja", *settings)
    expect("cmake", "--build", build)
    shutil.copytree(build / "cuda-budget", folder / "passing")
    shutil.copy(build / "app", folder / "passing")
    (source / "size.cuh").write_text("#define GAINS 4000\n")
    # Ninja cannot read a dependency file that names such a path, so it would miss the header.
    (source / HOSTILE / "physics.cu").touch()
    expect("cmake", "--build", build, status=1)
    shutil.copytree(build / "cuda-budget", folder / "failing")


SERVICES = [f"a_service_with_a_long_name_{n}" for n in range(3)]


def build_configurations(folder: Path) -> Project:
    """The kernel `filter` of `app` is over its budget only in Release, and only on sm_90."""
    source = """
#if __CUDA_ARCH__ >= 900 && defined(NDEBUG)
constexpr int width = 80;
#else
constexpr int width = 8;
#endif
__global__ void filter(float* v, int n) { v[threadIdx.x] = churn<width>(v, n); }
"""
    lists = f"""
add_library(kernels OBJECT filter.cu)
foreach(name {" ".join(SERVICES)})
  add_library(${{name}} STATIC $<TARGET_OBJECTS:kernels>)
  cuda_budget(${{name}} CMEM 1K)
endforeach()
add_library(app STATIC $<TARGET_OBJECTS:kernels>)
add_dependencies(app {" ".join(SERVICES)})
cuda_budget(app REGS 64)
"""
    project = Project(folder, "Ninja Multi-Config")
    files = {"filter.cu": CHURN.replace("#pragma once", "") + source}
    project.define(lists, files, archs="75-real 90-real", rdc=False, languages="CUDA")
    project.configure("-DCMAKE_CONFIGURATION_TYPES=Debug;Release").ok()
    project.config = "Debug"
    project.build().ok()
    project.config = "Release"
    project.build().failed()
    return project
