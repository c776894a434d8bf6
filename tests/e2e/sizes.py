"""What the tests of size share: an oracle, and sources with a known amount of code."""

import re
from pathlib import Path

from harness import Json, cli, run

VIEWS = (
    "by_arch",
    "by_section",
    "by_file",
    "by_library",
    "by_kernel",
    "by_kind",
    "symbols",
    "cells",
)

BLUR = """\
template <int Taps> __global__ void blur(const float* in, float* out) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < Taps; ++i) sum = __sinf(sum) + in[threadIdx.x + i * 33];
  out[threadIdx.x] = sum;
}
"""


def launcher_of(name: str, taps: int) -> str:
    return f'#include "blur.cuh"\nvoid {name}() {{ blur<{taps}><<<1, 32>>>(nullptr, nullptr); }}\n'


def section_sizes(file: Path, pattern: str) -> list[int]:
    """What readelf says of the sections whose names match."""
    rows = re.findall(rf"\] (?:{pattern}) +\S+ +\S+ +\S+ +(\S+)", run("readelf", "-SW", file).out)
    return [int(size, 16) for size in rows]


def stored_in(file: Path) -> int:
    return sum(section_sizes(file, r"\.nv_fatbin|__nv_relfatbin"))


def size_of(*arguments: object, cwd: Path | None = None) -> Json:
    """The sizes that `cuda-budget size` gives, once each view is seen to add up."""
    size: Json = cli("size", *arguments, "--format", "json", cwd=cwd).json()["size"]
    for view in VIEWS:
        for measure in ("stored", "unpacked"):
            assert sum(row[measure] for row in size[view]) == size[measure], (view, measure)
    return size


def stored_by_name(rows: list[Json]) -> dict[str, int]:
    return {row["name"]: row["stored"] for row in rows}
