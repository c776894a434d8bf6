#!/usr/bin/env python3
"""Measures how long the HTML summary of many kernels takes to open, search and sort.

`scripts/benchmark page` runs it. It reads CUDA_BUDGET_PREFIX (an installed CudaBudget) and
CUDA_BUDGET_NVCC, and needs Selenium, Chromium and ChromeDriver.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

from page.browser import PAINTED, Tab, find_browser, missing, open_browser

KERNELS_PER_FILE = 250
SOURCE = """
namespace ops::NAMESPACE {
template <typename T, int Variant> __global__ void transform(T* data, int count) {
  data[threadIdx.x] += count * Variant;
}
INSTANCES
}
"""


def make_page(folder: Path, kernels: int) -> Path:
    """Compiles `kernels` kernels, each for two architectures, and reports on them."""

    def compile_file(first: int) -> Path:
        source = folder / f"part{first // KERNELS_PER_FILE}.cu"
        instances = "\n".join(
            f"template __global__ void transform<float, {variant}>(float*, int);"
            for variant in range(first, min(first + KERNELS_PER_FILE, kernels))
        )
        source.write_text(SOURCE.replace("NAMESPACE", source.stem).replace("INSTANCES", instances))
        archs = [f"-gencode=arch=compute_80,code=sm_{arch}" for arch in (80, 90)]
        nvcc = [os.environ["CUDA_BUDGET_NVCC"], "-std=c++17", *archs]
        subprocess.run([*nvcc, "-c", source.name], cwd=folder, check=True)
        return source.with_suffix(".o")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_file, range(0, kernels, KERNELS_PER_FILE)))
    page = folder / "index.html"
    program = Path(os.environ["CUDA_BUDGET_PREFIX"]) / "bin/cuda-budget"
    subprocess.run([program, "report", *objects, "--format", "html", "-o", page], check=True)
    return page


def until_painted(tab: Tab, action: str) -> float:
    script = f"const start = performance.now(); {action}; await {PAINTED};"
    return float(tab.evaluate(f"(async () => {{ {script} return performance.now() - start }})()"))


def measure(tab: Tab, page: Path) -> dict[str, float]:
    times = {}
    for name, route in (("open the overview", ""), ("open the kernel table", "view=kernels")):
        tab.open(page, route)
        times[name] = float(tab.evaluate("performance.now()"))
    for name, query in (("search, all match", "transform"), ("search, few match", "float, 123")):
        times[name] = until_painted(
            tab,
            f"const box = document.querySelector('input'); box.value = '{query}';"
            "box.dispatchEvent(new Event('input'))",
        )
    tab.open(page, "view=kernels")
    for name, key in (("sort by registers", "REGS"), ("sort by name", "name")):
        times[name] = until_painted(tab, f"document.querySelector('[data-sort={key}]').click()")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--page", type=Path, help="measure this page of one target instead")
    options = parser.parse_args()
    program = find_browser() or sys.exit(missing())
    with tempfile.TemporaryDirectory() as folder:
        page = options.page or make_page(Path(folder), options.kernels)
        with open_browser(program) as tab:
            runs = [measure(tab, page) for _ in range(options.runs)]
            print(f"{tab.texts('.tally')[0]}, {page.stat().st_size / 1e6:.1f} MB")
            if problems := tab.take_problems():
                sys.exit("\n".join(problems))
    for name in runs[0]:
        times = [run[name] for run in runs]
        print(f"{name:24} median {statistics.median(times):5.0f} ms   worst {max(times):5.0f} ms")


if __name__ == "__main__":
    main()
