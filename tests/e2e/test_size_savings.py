"""Applies each kind of saving that `size` advises, builds again, and asks readelf what it saved."""

import random
from collections.abc import Callable
from pathlib import Path

import pytest

from harness import NVCC, Json, Project, compile_files, run, toolkit
from sizes import BLUR, launcher_of, size_of, stored_in

MATHS = """
    __global__ void shade(double* p) { p[0] = sin(p[1]) * pow(p[2], p[3]) + lgamma(p[4]); }
    __global__ void grade(float* p) { p[0] = erfinvf(p[1]) / tgammaf(p[2]) + j0f(p[3]); }
    """
ONE_FILE = {"blur.cuh": BLUR, "red.cu": launcher_of("red", 300) + MATHS}
PACKED = "-Xfatbin=-compress-all"


def code(*targets: str) -> list[str]:
    return [f"-gencode=arch=compute_{name.split('_')[1]},code={name}" for name in targets]


def build(folder: Path, files: dict[str, str], flags: list[str], nvcc: Path = NVCC) -> Path:
    objects = compile_files(folder, files, "-c", "-Xcompiler=-fPIC", *flags, nvcc=nvcc)
    run(nvcc, "-shared", *flags, *objects, "-o", "lib.so", cwd=folder).ok()
    return folder / "lib.so"


def saving_of(size: Json, kind: str) -> Json:
    (found,) = (saving for saving in size["savings"] if saving["kind"] == kind)
    assert found["cost"]
    return dict(found)


def assert_kept(saving: Json, before: int, after: Path) -> None:
    saved = before - stored_in(after)
    print(f"{saving['kind']}: promised {saving['saves']}, saved {saved}")
    assert saving["saves"] == pytest.approx(saved, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("compress", code("sm_80"), [*code("sm_80"), PACKED]),
        (
            "compress-harder",
            [*code("sm_80", "compute_80"), PACKED],
            [*code("sm_80", "compute_80"), PACKED, "--compress-mode=size"],
        ),
        ("drop-arch", code("sm_80", "sm_86"), code("sm_80")),
        ("drop-ptx", code("sm_80", "compute_80"), code("sm_80")),
        ("drop-lineinfo", ["-arch=sm_80", "-lineinfo"], ["-arch=sm_80"]),
        *(
            pytest.param(kind, [*flags, *before], [*flags, *after], marks=pytest.mark.full)
            for flags in (["-arch=sm_120"], ["-arch=sm_90", "-rdc=true"])
            for kind, before, after in (
                ("compress", [], [PACKED]),
                ("drop-lineinfo", ["-lineinfo"], []),
                ("drop-lineinfo", [PACKED, "-lineinfo"], [PACKED]),
            )
        ),
    ],
)
def test_an_option(tmp_path: Path, kind: str, before: list[str], after: list[str]) -> None:
    size = size_of(build(tmp_path, ONE_FILE, before))
    assert_kept(saving_of(size, kind), size["stored"], build(tmp_path, ONE_FILE, after))


def test_compression_by_cuda_12(tmp_path: Path, needs: Callable[[Path], Path]) -> None:
    nvcc = needs(toolkit("12.0"))
    size = size_of(build(tmp_path, ONE_FILE, code("sm_80"), nvcc))
    assert [saving["kind"] for saving in size["savings"]] == ["compress"]
    after = build(tmp_path, ONE_FILE, [*code("sm_80"), PACKED], nvcc)
    assert_kept(size["savings"][0], size["stored"], after)


@pytest.mark.parametrize("flags", [[], pytest.param([PACKED], marks=pytest.mark.full)])
def test_copies(tmp_path: Path, flags: list[str]) -> None:
    numbers = ", ".join(map(str, random.Random(1).sample(range(10**6), 4000)))
    header = BLUR + f"static __device__ const int steps[] = {{{numbers}}};\n"
    look = "__global__ void look_{0}(int* p) {{ *p = steps[*p]; }}\n"
    files = {"blur.cuh": header} | {
        f"{name}.cu": launcher_of(name, 300) + look.format(name) for name in ("red", "green")
    }
    flags = ["-arch=sm_80", *flags]
    size = size_of(build(tmp_path, files, flags))
    assert {row["name"]: row["files"] for row in size["copies"]} == {
        name: ["red.cu", "green.cu"] for name in ("blur<300>", "steps")
    }
    one_kernel = '#include "blur.cuh"\nvoid red();\nvoid green() { red(); }\n' + look.format(
        "green"
    )
    after = build(tmp_path, files | {"green.cu": one_kernel}, flags)
    assert_kept(saving_of(size, "kernel-copies"), size["stored"], after)
    one_table = files["green.cu"].replace("(int* p)", "(int* p, const int* steps)")
    header = BLUR + "#ifndef GREEN\n" + header.removeprefix(BLUR) + "#endif\n"
    after = build(
        tmp_path, files | {"blur.cuh": header, "green.cu": "#define GREEN\n" + one_table}, flags
    )
    assert_kept(saving_of(size, "table-copies"), size["stored"], after)


@pytest.mark.parametrize("rdc", [False, True])
def test_debug_code(project: Project, rdc: bool) -> None:
    project.define(
        """
        add_library(app SHARED red.cu)
        string(APPEND CMAKE_CUDA_FLAGS " -G")
        cuda_budget(app)
        """,
        {"red.cu": MATHS},
        rdc=rdc,
    )
    project.build().ok()
    library = project.output("libapp.so")
    assert saving_of(size_of(library), "drop-debug")["saves"] is None  # It has no commands.
    size = size_of(project.binary)
    project.edit("CMakeLists.txt", " -G", "")
    project.build().ok()
    assert_kept(saving_of(size, "drop-debug"), size["stored"], library)
