"""A baseline fails on real growth, whatever else changed, and on nothing else."""

from __future__ import annotations

import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import Project, Result, cli, compile_files, messages, resource_usage, table, write
from schemas import validate

HEADER = """
#pragma once
// The array is indexed at run time, so it takes 4 bytes of stack for each of its N values.
template <int N> __device__ void work(float* p, int j) {
  float a[N], s = 0;
  for (int i = 0; i < N; ++i) a[i] = p[i];
  if (N > 1) a[j] = 0;
  for (int i = 0; i < N; ++i) s += a[i];
  *p = s;
}
template <class F> __global__ void for_each(F f) { f(threadIdx.x); }
"""
FLAGS = ("--extended-lambda", "-c")


@dataclass
class Item:
    """A table, or a kernel of some kind. `size` is in bytes or in values on the stack."""

    kind: str
    name: str
    size: int

    def definition(self) -> str:
        name, size = self.name, self.size
        return {
            "table": f"__constant__ double {name}[{size}];",
            "text": f"__constant__ char {name}[{size}];",
            "plain": f"__global__ void {name}(float* p, int j) {{ work<{size}>(p, j); }}",
            "static": f"static __global__ void run(float* p, int j) {{ work<{size}>(p, j); }}",
            "template": f"template <int N> __global__ void {name}(float* p, int j) {{ work<N>(p, j); }}",
            "include": "#include <cuda/std/utility>",
        }.get(self.kind, "")

    def use(self) -> str:
        name, size = self.name, self.size
        return {
            "static": "run<<<1, 1>>>(p, 0);",
            "template": f"{name}<{size}><<<1, 1>>>(p, 0);",
            "lambda": f"for_each<<<1, 1>>>([=] __device__(int i) {{ work<{size}>(p + {name[1:]}, i); }});",
        }.get(self.kind, "")


@dataclass
class Source:
    path: str
    host_function: str
    items: list[Item]

    def text(self) -> str:
        lines = ['#include "work.cuh"', *(item.definition() for item in self.items)]
        lines += [
            f"void {self.host_function}(float* p) {{",
            *(item.use() for item in self.items),
            "}\n",
        ]
        return "\n".join(lines)


def first_sources() -> list[Source]:
    return [
        Source(
            "a/k.cu",
            "first",
            [
                Item("text", "n1", 3),
                Item("table", "n2", 10),
                Item("static", "", 1),
                Item("lambda", "n3", 20),
                Item("lambda", "n4", 1),
                Item("template", "n5", 1),
            ],
        ),
        Source(
            "b/k.cu",
            "second",
            [Item("table", "n6", 50), Item("static", "", 20), Item("plain", "n7", 1)],
        ),
    ]


@dataclass
class Team:
    """Edits a project at random."""

    chance: random.Random
    sources: list[Source] = field(default_factory=first_sources)
    archs: list[int] = field(default_factory=lambda: [80])
    names: int = 10

    def fresh(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def plant_growth(self) -> None:
        self.chance.choice(self.chance.choice(self.sources).items).size += 30

    def edit_harmlessly(self) -> None:
        source = self.chance.choice(self.sources)
        place = self.chance.randrange(len(source.items))
        match self.chance.choice(["move", "rename", "reorder", "add", "add", "include", "arch"]):
            case "move":
                source.path = f"{self.fresh()}/{Path(source.path).name}"
            case "rename":
                source.path = str(Path(source.path).with_stem(self.fresh()))
            case "reorder":
                self.chance.shuffle(source.items)
                self.chance.shuffle(self.sources)
            case "add":
                source.items.insert(
                    place, Item(self.chance.choice(["lambda", "plain"]), self.fresh(), 1)
                )
            case "include":
                source.items.insert(place, Item("include", "", 0))
            case _:
                self.archs = [80, 90]

    def check(self, folder: Path, *options: object) -> Result:
        files = {"work.cuh": HEADER} | {source.path: source.text() for source in self.sources}
        archs = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in self.archs]
        objects = compile_files(folder, files, "-I.", *FLAGS, *archs, recorded=True)
        return cli("check", *objects, *options, cwd=folder)


@pytest.fixture(scope="module")
def first_baseline(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("first")
    said = Team(random.Random(0)).check(folder, "--baseline", "base.json", "--accept").ok().out
    assert "base.json: 6 kernels and 2 modules for sm_80" in said
    return folder / "base.json"


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(4, 60))]
)
def test_it_fails_exactly_when_growth_was_planted(
    first_baseline: Path, tmp_path: Path, seed: int
) -> None:
    team = Team(random.Random(seed))
    planted = seed % 2 == 1
    if planted:
        team.plant_growth()
    for _ in range(5):
        team.edit_harmlessly()
    result = team.check(tmp_path, "--baseline", first_baseline)
    assert result.code == (1 if planted else 0), result.text


IN_CUB = """
#include <cub/util_namespace.cuh>
CUB_NAMESPACE_BEGIN
__global__ void k(int* p) {{ __shared__ int s[{size}]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }}
CUB_NAMESPACE_END
"""


def test_a_new_architecture_leaves_the_old_lines_even_in_cub(tmp_path: Path) -> None:
    def check(size: int, archs: list[int], *options: str) -> Result:
        flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
        compile_files(tmp_path, {"k.cu": IN_CUB.format(size=size)}, "-c", *flags)
        return cli("check", "k.o", "--baseline", "base.json", *options, cwd=tmp_path)

    check(4, [80], "--accept").ok()
    before = (tmp_path / "base.json").read_text().splitlines()
    assert "new architectures: sm_90" in check(4, [80, 90], "--accept").ok().out
    after = (tmp_path / "base.json").read_text().splitlines()
    assert after[: len(before) - 2] + after[-2:] == before
    assert f"{(8000 - 4) * 4:,} bytes over the baseline" in check(8000, [90]).failed().out


def test_a_second_input_hides_nothing(tmp_path: Path) -> None:
    compile_files(tmp_path, {"one.cu": table("first", 1000), "two.cu": table("second", 16)}, "-c")
    cli("check", "one.o", "--baseline", "base.json", "--accept", cwd=tmp_path).ok()
    compile_files(tmp_path, {"one.cu": table("first", 60000)}, "-c")
    said = cli("check", "one.o", "two.o", "--baseline", "base.json", cwd=tmp_path).failed().out
    assert "59,000 bytes over the baseline" in said


def test_from_no_baseline_to_a_tuned_one(project: Project) -> None:
    blur = Source("old/k.cu", "step", [Item("template", "blur", 1), Item("text", "gain", 100)])
    lists = "add_executable(app main.cpp old/k.cu)\ninclude_directories(.)\ncuda_budget(app BASELINE base.json)"
    project.define(lists, {"work.cuh": HEADER, blur.path: blur.text()}, rdc=False)
    project.build().failed()
    validate(project.report())
    assert project.report()["modules"]
    assert (
        "base.json: 1 kernel and 1 module"
        in project.build("--target", "app_budget_accept").ok().out
    )
    assert project.report()["verdict"] == "pass"

    blur.items += [Item("plain", "arrival", 1), Item("include", "", 0)]
    shutil.rmtree(project.source / "old")
    write(project.source, {"new/kernels.cu": blur.text()})
    project.edit("CMakeLists.txt", "old/k.cu", "new/kernels.cu")
    assert "new: arrival\n" in project.build().ok().out
    project.edit("CMakeLists.txt", "base.json", "base.json NO_NEW")
    assert "kernel 'arrival' is not in the baseline" in messages(project.build().failed())
    validate(project.report())

    blur.items[0].size = 200
    write(project.source, {"new/kernels.cu": blur.text()})
    project.edit("CMakeLists.txt", "NO_NEW", "CMEM 50 GUARD OCCUPANCY SPILLS STACK")
    said = messages(project.build().failed())
    functions = resource_usage(next(project.binary.rglob("kernels.cu.o")))[0]["functions"]
    assert max(int(figures["STACK"]) for figures in functions.values()) == 800
    assert "constant memory of new/kernels.cu is 50 bytes over budget" in said
    assert "kernel 'blur<200>' is 800 bytes over the baseline in stack" in said
    assert "where it was 'blur<1>'" in said
    validate(project.report())

    project.edit("CMakeLists.txt", "CMEM 50 ", "")
    project.edit("CMakeLists.txt", "STACK)", 'STACK)\ncuda_budget(app KERNELS "blur<*>" EXEMPT)')
    project.build().ok()
