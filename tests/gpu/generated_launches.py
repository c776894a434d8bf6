"""Holds LAUNCH_ERRORS against a real driver, on programs full of random launches.

    generated_launches.py prepare NVCC ARCH FOLDER_OF_CUDA_BUDGET OUT    needs no GPU
    generated_launches.py compare OUT                                    needs only OUT

Each launch has a line of its own, and prints that line with the driver's answer. `compare` leaves the
answers beside the programs. No kernel here uses setmaxnreg, so none can hang.
"""

from __future__ import annotations

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAMS = 10
LAUNCHES = 50
SHARED = "cudaFuncAttributeMaxDynamicSharedMemorySize"
HEAD = """#include <cstdio>
#define TELL tell(__LINE__)
void tell(int line) {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  std::printf("%d,%s\\n", line, cudaGetErrorName(error));
}
template <int Width, int Own> __device__ __forceinline__ void work(float* p, int rounds) {
  if (rounds > 0) return;
  extern __shared__ float staged[];
  float s[Width];
  _Pragma("unroll") for (int i = 0; i < Width; ++i) s[i] = p[i * 32 + threadIdx.x];
  _Pragma("unroll 1") for (; rounds < 0; ++rounds)
    _Pragma("unroll") for (int i = 0; i < Width; ++i) s[i] = s[i] * s[(i + 1) % Width] + 1;
  if constexpr (Own > 0) {
    __shared__ float own[Own];
    own[threadIdx.x] = s[0];
    __syncthreads();
    s[0] = own[1] + staged[0];
  }
  _Pragma("unroll") for (int i = 0; i < Width; ++i) p[i * 32 + threadIdx.x] = s[i];
}
template <class K> __attribute__((noinline)) void start(K k, dim3 grid, dim3 block, int bytes, float* p, int n) {
  k<<<grid, block, bytes>>>(p, n);
}
"""


class Program:
    """The same seed gives the same text. A launch whose line ends in `// varies` is not constant."""

    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.kernels: list[str] = []

    def either(self, usual: list[Any], odd: list[Any], share: float = 0.15) -> Any:
        return self.chance.choice(odd if self.chance.random() < share else usual)

    def kernel(self, cluster: int) -> str:
        name = f"k{len(self.kernels)}"
        bound = self.either([""], [f"__launch_bounds__({n}) " for n in (128, 256, 512)], 0.25)
        attribute = f"__cluster_dims__({cluster}, 1, 1) " if cluster else bound
        width, own = self.either([1], [60, 72, 100], 0.2), self.either([0], [1024, 8192], 0.25)
        start = self.chance.choice(["", "static ", "template <int> "])
        body = f"{{ work<{width}, {own}>(p, n); }}"
        self.kernels.append(f"{start}__global__ void {attribute}{name}(float* p, int n) {body}")
        return name + ("<7>" if "template" in start else "")

    def launch(self) -> str:
        form = self.chance.choice(["plain", "plain", "named", "wrapped", "api", "config", "varies"])
        cluster = self.either([0], [2, 4, 8, 12, 16, 32], 0.2)
        by_attribute = form == "config" and self.chance.random() < 0.7
        kernel = self.kernel(0 if by_attribute or cluster > 16 else cluster)
        grid = self.either(
            ["96", "48", "dim3(96, 3)"], ["7", "dim3(48, 65536)", "0", "dim3(48, 1, 70000)"]
        )
        block = self.either(
            ["32", "128", "256", "512", "640", "768", "1024", "dim3(16, 16)", "dim3(8, 8, 16)"],
            ["1025", "dim3(64, 32)", "dim3(1, 1, 65)", "0"],
            0.1,
        )
        shared = self.either(
            [0, 0, 1024], [16384, 45056, 49152, 49153, 100000, 230000, 232449], 0.4
        )
        before = ""
        if shared and self.chance.random() < 0.5:
            amount = self.either([shared], [shared // 2, 190000], 0.4)
            before += f"cudaFuncSetAttribute({kernel}, {SHARED}, {amount}); "
        if cluster > 8 and self.chance.random() < 0.5:
            before += f"cudaFuncSetAttribute({kernel}, cudaFuncAttributeNonPortableClusterSizeAllowed, 1); "
        call = self.call(form, kernel, (grid, block, shared), cluster if by_attribute else 0)
        around = self.either(
            ["{}"], ["if (n > 0) {{ {} }}", "for (int i = 0; i < n; ++i) {{ {} }}"], 0.3
        )
        remark = " // varies" if form == "varies" else ""
        return f"  {{ {before}cudaGetLastError(); {around.format(call)} TELL; }}{remark}"

    def call(self, form: str, kernel: str, sizes: tuple[str, str, int], cluster: int) -> str:
        grid, block, shared = sizes
        if form == "named":
            return (
                f"dim3 g = {grid}, b = {block}; size_t s = {shared}; {kernel}<<<g, b, s>>>(p, n);"
            )
        if form == "wrapped":
            return f"start({kernel}, {grid}, {block}, {shared}, p, n);"
        if form == "api":
            call = "cudaLaunchKernel"
            if not cluster and self.chance.random() < 0.3 and "cluster" not in self.kernels[-1]:
                call, grid = "cudaLaunchCooperativeKernel", "2"
            return (
                f"void* a[] = {{&p, &n}}; {call}((void*){kernel}, {grid}, {block}, a, {shared}, 0);"
            )
        if form == "config":
            text = f"cudaLaunchConfig_t c = {{}}; c.gridDim = {grid}; c.blockDim = {block}; c.dynamicSmemBytes = {shared}; "
            if cluster:
                text += "cudaLaunchAttribute a[1]; a[0].id = cudaLaunchAttributeClusterDimension; "
                text += f"a[0].val.clusterDim = {{{cluster}, 1, 1}}; c.attrs = a; c.numAttrs = 1; "
            return text + f"cudaLaunchKernelEx(&c, {kernel}, p, n);"
        if form == "varies":
            choice = self.chance.choice(
                [
                    f"int b = 2048, g; cudaOccupancyMaxPotentialBlockSize(&g, &b, {kernel});",
                    "int b = 2048; for (int j = 0; j < 4 * n; ++j) b /= 2;",
                    "int b = n > 0 ? 64 : 4096;",
                    "int sizes[2] = {2048, 2048}; sizes[n] = 32; int b = sizes[1];",
                ]
            )
            return f"{choice} {kernel}<<<{grid}, b, {shared}>>>(p, n);"
        return f"{kernel}<<<{grid}, {block}, {shared}>>>(p, n);"

    def text(self) -> str:
        groups = LAUNCHES // 5
        functions = [
            "\n".join(
                [f"void group{i}(float* p, int n) {{", *(self.launch() for _ in range(5)), "}"]
            )
            for i in range(groups)
        ]
        calls = " ".join(f"group{i}(p, n);" for i in range(groups))
        main = f"int main(int n, char**) {{ float* p; cudaMalloc(&p, 1 << 20); {calls} }}\n"
        return "\n".join([HEAD, *self.kernels, *functions, main])


def flags_for(seed: int, arch: str) -> list[str]:
    return ["-std=c++17", f"-gencode=arch=compute_{arch},code=sm_{arch}", f"-O{seed % 4}", "-w"]


def claims_in(report: dict[str, Any]) -> dict[int, list[str]]:
    """The lines at which a launch is said to fail, each with the faults of its kernel."""
    kernels = {k["mangled"]: k for module in report["modules"] for k in module["kernels"]}
    summaries = {finding["mangled"]: finding["summary"] for finding in report["findings"]}
    claims: dict[int, list[str]] = {}
    for violation in report["violations"]:
        faults = [launch.get("fault") for launch in kernels[violation["mangled"]]["launches"]]
        error = re.findall(r"cudaError\w+", summaries[violation["mangled"]])
        for row in violation["where"]:
            for place in row["at"]:
                claims[int(place.rpartition(":")[2])] = error + faults
    return claims


def score(source: str, answers: str, claims: dict[int, list[str]]) -> dict[str, list[str]]:
    """Sorts the launches by what the driver and CudaBudget say of them."""
    lines = source.splitlines()
    kinds = ("works", "false alarm", "found", "other error", "missed", "varies")
    sorted_launches: dict[str, list[str]] = {kind: [] for kind in kinds}
    for row in answers.splitlines():
        number, answer = row.split(",")
        line, claim = lines[int(number) - 1], claims.get(int(number))
        if answer == "cudaSuccess":
            kind = "false alarm" if claim else "works"
        elif claim:
            kind = "found" if claim[0] == answer else "other error"
        else:
            kind = "varies" if line.endswith("// varies") else "missed"
        sorted_launches[kind].append(f"{row} {claim} {line}")
    return sorted_launches


def prepare(nvcc: str, arch: str, programs: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(__file__, out)
    for seed in range(PROGRAMS):
        (out / f"{seed}.cu").write_text(Program(seed).text())
        build = [nvcc, *flags_for(seed, arch), "-g"]
        check = [str(programs / "cuda-budget"), "check", f"{seed}.o", "--launch-errors", "0"]
        subprocess.run([*build, "-c", f"{seed}.cu"], cwd=out, check=True)
        subprocess.run([*build, f"{seed}.o", "-Xlinker=-s", "-o", str(seed)], cwd=out, check=True)
        subprocess.run([*check, "--format", "json", "-o", f"{seed}.json"], cwd=out, check=False)


def compare(out: Path) -> bool:
    totals: dict[str, list[str]] = {}
    for seed in range(PROGRAMS):
        answers = subprocess.run(
            [out / str(seed)], capture_output=True, text=True, check=True
        ).stdout
        (out / f"{seed}.csv").write_text(answers)
        claims = claims_in(json.loads((out / f"{seed}.json").read_text()))
        for kind, launches in score((out / f"{seed}.cu").read_text(), answers, claims).items():
            totals.setdefault(kind, []).extend(f"{seed}.cu:{launch}" for launch in launches)
    for kind in ("false alarm", "other error", "missed"):
        for launch in totals[kind]:
            print(f"{kind}: {launch}")
    print("; ".join(f"{kind}: {len(launches)}" for kind, launches in totals.items()))
    found = len(totals["found"]) + len(totals["other error"])
    return not totals["false alarm"] and found >= 19 * len(totals["missed"])


if __name__ == "__main__":
    if sys.argv[1] == "prepare":
        prepare(sys.argv[2], sys.argv[3], Path(sys.argv[4]).resolve(), Path(sys.argv[5]))
    else:
        sys.exit(0 if compare(Path(sys.argv[2]).resolve()) else 1)
