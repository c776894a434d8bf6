"""Makes the inputs that the benchmark measures. They are kept, since they take minutes to make."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import (
    CHURN,
    LAUNCHER,
    NVCC,
    ROOT,
    Project,
    fake_nvcc,
    object_from_ptx,
    run,
    table,
    write,
)

TOOLKIT_BIN = NVCC.resolve().parent
KERNEL = """
.visible .entry _ZN3ops{length}{name}ILi{n}EEEvPfi(.param .u64 p, .param .u32 n) {{
  .reg .b64 a; .reg .f32 x, y; ld.param.u64 a, [p]; ld.const.f32 x, [table{unit}];
  ld.global.f32 y, [a]; fma.rn.f32 x, x, y, {n}.0; st.global.f32 [a], x; ret;
}}"""
# Stands in for nvcc: it replays a real object and log.
REPLAY = """
#include <fcntl.h>
#include <unistd.h>
int main(void) {
  char log[65536];
  long size = read(open("replay.log", O_RDONLY), log, sizeof log);
  unlink("k.o");
  return link("real.o", "k.o") != 0 || write(2, log, size) != size;
}
"""


def replayed_compile(folder: Path) -> list[str | Path]:
    """Returns the command of a compile that takes about a second when it is real."""
    source = '#include "churn.cuh"\n' + table("gain", 4000)
    source += "".join(
        f"__global__ void k{n}(float* v, int n) {{ *v = churn<{8 + n}>(v, n); }}\n"
        for n in range(12)
    )
    write(folder, {"k.cu": source, "churn.cuh": CHURN, "replay.c": REPLAY})
    flags = ["-arch=sm_80", "-dc", "k.cu", "-o"]
    (folder / "replay.log").write_text(
        run(NVCC, *flags, "real.o", "-Xptxas=-v", cwd=folder).ok().err
    )
    run("cc", "-O2", "replay.c", "-o", "nvcc", cwd=folder).ok()
    return [folder / "nvcc", *flags, "k.o"]


def generated_object(folder: Path, unit: int, kernels: int) -> Path:
    """Generated PTX, assembled by the real ptxas and recorded by the launcher."""
    stem = folder / f"unit{unit}"
    target = stem.with_suffix(".o")
    if not target.exists():
        name = f"transform_tile_of_unit{unit}"
        text = f".visible .const .align 4 .b8 table{unit}[200];"
        text += "".join(
            KERNEL.format(length=len(name), name=name, n=n, unit=unit) for n in range(kernels)
        )
        stem.with_suffix(".log").write_text(object_from_ptx(stem, text))
    run(LAUNCHER, folder / "nvcc", "-dc", f"{stem}.cu", "-o", target).ok()
    return target


def large_link(folder: Path, objects: int, kernels_each: int) -> tuple[Project, list[Path]]:
    """A built CMake project whose one device link takes the generated objects."""
    pool = folder / f"objects-of-{kernels_each}"
    fake_nvcc(pool, 'cat "${2%.cu}.log" >&2\n')
    with ThreadPoolExecutor(2) as workers:
        inputs = list(
            workers.map(lambda unit: generated_object(pool, unit, kernels_each), range(objects))
        )
    project = Project(folder / f"link-{objects}-{kernels_each}")
    listed = " ".join(f'"{path}"' for path in inputs)
    lists = f"add_executable(app main.cpp own.cu {listed})\ncuda_budget(app CMEM 64K REGS 64 SPILLS 0 THREADS 256)"
    project.define(lists, {"own.cu": "__global__ void own() {}"}).build().ok()
    with (project.binary / "cuda-budget/app.json").open() as report:
        kernels = sum('"registers_from"' in line for line in report)
    if kernels <= objects * kernels_each:
        raise RuntimeError("the link dropped kernels, so its timing would mean nothing")
    return project, inputs


def many_targets(folder: Path, count: int, bare: bool = False) -> Project:
    """A configured project of `count` executables, each with a budget of its own and a stored report."""
    project = Project(folder / f"targets-{count}{'-bare' if bare else ''}")
    lists = "add_library(core STATIC k.cu)\n" + "".join(
        f"add_executable(app{n} main.cpp)\ntarget_link_libraries(app{n} core)\nbudget(app{n} CMEM {60_000 + n})\n"
        for n in range(count)
    )
    optional = "macro(budget)\nif(NOT BARE)\ncuda_budget(${ARGV})\nendif()\nendmacro()\n"
    project.define(optional + lists, {"k.cu": table("gain", 100)}).configure(f"-DBARE={bare}").ok()
    report = (ROOT / "tests/stored/version-1/report.json").read_text()
    write(project.binary, {f"cuda-budget/app{n}.json": report for n in range(count)})
    return project


def excluded_targets(folder: Path, count: int) -> Project:
    """A configured project of `count` excluded libraries with baselines, each linked under a condition."""
    project = Project(folder / f"excluded-{count}")
    lists = "".join(
        f"add_library(lib{n} STATIC EXCLUDE_FROM_ALL k.cu)\ncuda_budget(lib{n} BASELINE lib{n}.json)\n"
        f"add_executable(app{n} main.cpp)\ntarget_link_libraries(app{n} $<$<CONFIG:Release>:lib{n}>)\n"
        for n in range(count)
    )
    project.define(lists, {"k.cu": table("gain", 100)}, rdc=False).configure().ok()
    return project


def warned_targets(folder: Path, count: int) -> Project:
    """A built project of `count` executables, each of which is near its limit and so warns."""
    project = Project(folder / f"warned-{count}")
    lists = "add_library(core OBJECT k.cu main.cpp)\n" + "".join(
        f"add_executable(app{n})\ntarget_link_libraries(app{n} core)\ncuda_budget(app{n} CMEM 2K WARN_AT 50%)\n"
        for n in range(count)
    )
    project.define(lists, {"k.cu": table("gain", 2000)}, rdc=False).build().ok()
    return project


def nvlink_command(inputs: list[Path]) -> list[str | Path]:
    return [TOOLKIT_BIN / "nvlink", "-arch=sm_80", "-m64", *inputs, "-o", "peer.cubin"]
