"""Writes kernels in which one line is known to hold most of the registers.

The planted line loads an array, which must then stay live through other work, because that work
stores to memory that the loads could have read. Lighter arrays before and after it are decoys.
"""

from __future__ import annotations

import random
from dataclasses import dataclass

SHAPES = ("inlined", "across an inlined call", "across a call", "behind a branch")
UNROLL = '_Pragma("unroll") for (int i = 0; i < {}; ++i)'


@dataclass
class Planted:
    name: str
    shape: str
    line: int
    registers: int  # The planted line's values need at least this many.


class Source:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.kernels: list[Planted] = []

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def load(self, kind: str, name: str, count: int) -> int:
        """Adds a line that fills an array, and returns its number."""
        stride = self.random.choice([1, 32, 33])
        value = f"(({kind}*)data)[threadIdx.x + {stride} * i + {self.random.randrange(64)}]"
        value += self.random.choice(["", "", " * n", " + n"])
        self.lines += [
            f"  {kind} {name}[{count}];",
            f"  {UNROLL.format(count)} {name}[i] = {value};",
        ]
        return len(self.lines)

    def use(self, name: str, count: int) -> None:
        self.lines.append(f"  {UNROLL.format(count)} sum = sum * sum + {name}[i];")

    def work(self) -> None:
        """Adds a loop with a lighter array of its own."""
        count = self.random.randint(2, 12)
        self.lines.append("  {")
        self.load("float", "light", count)
        self.lines += [
            '  _Pragma("unroll 1") for (int step = 0; step < n; ++step) {',
            f"    {UNROLL.format(count)} light[i] = light[i] * light[(i + 1) % {count}] + sum;",
            "    data[step] = light[0];",
            "  }",
        ]
        self.use("light", count)
        self.lines.append("  }")

    def function(self, qualifier: str, name: str) -> None:
        self.lines.append(f"__device__ {qualifier} float {name}(float* data, int n, float sum) {{")

    def add_kernel(self, shape: str) -> None:
        name = f"planted_{len(self.kernels)}"
        kind = self.random.choice(["float", "float", "int", "double"])
        registers = 2 * self.random.randint(16, 48)
        count = registers // 2 if kind == "double" else registers
        head = [f"__global__ void {name}(float* data, int n) {{", "  float sum = data[n];"]
        if shape.startswith("across"):
            self.function("__forceinline__" if "inlined" in shape else "__noinline__", f"{name}_0")
            self.work()
            self.lines += ["  return sum;", "}"]
        if shape == "inlined":
            self.function("__forceinline__", f"{name}_0")
        else:
            self.lines += head
        if shape == "behind a branch":
            self.lines.append("  if (data[threadIdx.x] > 0) {")
            self.load("float", "decoy", registers // 2)
            self.work()
            self.use("decoy", registers // 2)
            self.lines.append("  } else if (n > 3) {")

        line = self.load(kind, "heavy", count)
        if shape.startswith("across"):
            self.lines.append(f"  sum = {name}_0(data, n, sum);")
        else:
            self.work()
        self.use("heavy", count)

        if shape == "behind a branch":
            self.lines.append("  }")
        if shape == "inlined":
            depth = self.random.randint(0, 2)
            self.lines += ["  return sum;", "}"]
            for level in range(depth):
                self.function("__forceinline__", f"{name}_{level + 1}")
                self.lines += [f"  return {name}_{level}(data, n, sum) + 1;", "}"]
            self.lines += [*head, f"  sum = {name}_{depth}(data, n, sum);"]
        self.work()
        self.lines += ["  data[threadIdx.x] = sum;", "}"]
        self.kernels.append(Planted(name, shape, line, registers))


def planted_source(seed: int, kernels: int) -> Source:
    source = Source(seed)
    for i in range(kernels):
        source.add_kernel(SHAPES[(seed + i) % len(SHAPES)])
    return source
