"""Seeded projects of random shape and history. The verdict of each build, and that of `check`
after it, must be cuobjdump's.

A failing build does not leave all its files, so cuobjdump reads those of a twin build that does not use
CudaBudget. The twin is cleaned each time, so its files also show which targets a command builds.
"""

import random
import re

import pytest

from harness import NVCC, PREFIX, TOOLS, cli, resource_usage, run, table, write
from random_project import RandomProject

LIMITS = (1024, 2048, 61440)
CHECKOUTS = ("project", "deep/er/checkout-1.2", "größe+1", "x" * 80)
ARCHS = ("80-real", "86-real", "80-real;86-real")
# A table of this size is large on some architectures only.
UNEVEN = "\n#if __CUDA_ARCH__ >= 860\n40000\n#else\n16\n#endif\n"


def built_files(twin):
    return {
        path.name: path
        for path in twin.binary.rglob("*t[0-9]*")
        if path.is_file() and (not twin.config or twin.config in path.parts)
    }


def largest_bank(built, name):
    """Of the file, and of the project's shared libraries that it loads."""
    sizes = [int(cubin["common"].get("CONSTANT[3]", 0)) for cubin in resource_usage(built[name])]
    for library in re.findall(r"NEEDED.*\[(libt\d\.so.*)\]", run("readelf", "-d", built[name]).out):
        sizes.append(largest_bank(built, library))
    return max(sizes)


def budgeted_banks(shape, twin, goal):
    """The largest bank of each target that has a budget, and that building `goal` makes."""
    twin.build("--target", "clean").ok()
    twin.build("--target", goal).ok()
    built = built_files(twin)
    return {
        target.name: largest_bank(built, target.file_name())
        for target in shape.targets
        if target.budgeted and target.file_name() in built
    }


def failing_in_check(project):
    prefix = f"{project.config}/" if project.config else ""
    targets = cli("check", project.binary, "--format", "json").json().get("targets", [])
    return {each["target"].removeprefix(prefix) for each in targets if each["verdict"] == "fail"}


def cuda_objects(project):
    return {path.name for path in project.binary.rglob("t[0-9].cu.o")}


# Seed 17 has Makefiles and a target in a subfolder, whose dependencies ccache makes relative.
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=[pytest.mark.full] * (seed not in (0, 1, 109)))
        for seed in range(150)
    ],
)
def test_verdict_through_a_history(new_project, needs, tmp_path, detected_compilers, seed):
    rng = random.Random(seed)
    shape = RandomProject(rng)
    generator = rng.choice(["Ninja", "Ninja", "Unix Makefiles", "Ninja Multi-Config"])
    cmake = rng.choice(["3.25", "4.4"])
    checkout = rng.choice(CHECKOUTS)
    project, twin = (new_project(generator, cmake, folder=checkout) for _ in range(2))
    twin.binary = twin.binary.with_name("twin")
    project.define(shape.top_lists(), shape.files(), archs="${ARCHS}", rdc=shape.rdc, find=False)
    # The few sources recur in every project, so a cache saves most of the time.
    project.env = twin.env = {
        "CCACHE_DIR": str(detected_compilers / "ccache"),
        "CCACHE_BASEDIR": str(tmp_path),
        "CCACHE_NOHASHDIR": "1",
    }
    options = [
        f"-DCMAKE_CUDA_COMPILER_LAUNCHER={needs(TOOLS / 'caches/bin/ccache')}",
        "-DCMAKE_CUDA_FLAGS=-Xptxas=-v",
    ]
    options += ["-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1"] * (rng.random() < 0.15)
    spares_links = rng.random() < 0.2
    options += ["-DCMAKE_LINK_DEPENDS_NO_SHARED=ON"] * spares_links
    limit = LIMITS[0]
    archs = f"-DARCHS={ARCHS[0]}"
    twin.configure(*options, archs).ok()
    project.configure(*options, archs, f"-DLIMIT={limit}").ok()

    large = None
    ever_built = set()
    for step in [
        rng.choice(["none", "edit"]),
        "edit",
        *rng.choices(["edit", "limit", "fresh", "none", "archs", "clean", "config"], k=2),
    ]:
        # Only the default build sees to a library that is not linked again.
        whole_build = spares_links or step in ("limit", "fresh") or rng.random() < 0.5
        if step == "edit":
            before, large = large, rng.choice([None, *(target.name for target in shape.targets)])
            write(
                project.source,
                {
                    f"{name}.cu": table(name, size)
                    for name, size in ((before, 16), (large, rng.choice([40000, 40000, UNEVEN])))
                    if name
                },
            )
        elif step == "limit":
            limit = rng.choice(LIMITS)
            project.configure(f"-DLIMIT={limit}").ok()
        elif step == "archs":
            archs = f"-DARCHS={rng.choice(ARCHS[1:])}"
            for each in (twin, project):
                each.configure(archs).ok()
        elif step == "clean":
            project.build("--target", "clean").ok()
        elif step == "config" and project.config:
            project.config = twin.config = (
                "RelWithDebInfo" if project.config == "Release" else "Release"
            )
        elif step == "fresh":
            anew = [
                "--fresh",
                "-G",
                generator,
                f"-DCMAKE_PREFIX_PATH={PREFIX}",
                f"-DCMAKE_CUDA_COMPILER={NVCC}",
                "-DCMAKE_BUILD_TYPE=Release",
            ]
            project.configure(*anew, *options, archs, f"-DLIMIT={limit}").ok()
        target = "all" if whole_build else rng.choice(shape.targets).name
        banks = budgeted_banks(shape, twin, target)
        budget = 2048 if project.config == "RelWithDebInfo" else limit
        is_over = max(banks.values(), default=0) > budget
        result = project.build("--target", target)
        assert (result.code != 0, "over budget" in result.text) == (is_over, is_over), (
            f"{step}, then {target}:\n{result.text}"
        )
        # A build that stops early leaves other targets unfinished, and those fail the check too.
        assert bool(failing_in_check(project) & banks.keys()) == is_over, (
            f"check after {step}, then {target}"
        )
        ever_built |= cuda_objects(twin)
        assert cuda_objects(project) <= ever_built
