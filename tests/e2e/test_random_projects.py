"""Seeded projects of random shape and history. The verdict of each build must be cuobjdump's.

A failing build does not leave all its files, so cuobjdump reads those of a twin build that does not use
CudaBudget. The twin is cleaned each time, so its files also show which targets a command builds.
"""

import random
import re

import pytest

from harness import NVCC, PREFIX, TOOLS, resource_usage, run, table, write
from random_project import RandomProject

LIMITS = (1024, 2048, 61440)


def largest_bank(twin, file):
    """Of the file, and of the project's shared libraries that it loads."""
    sizes = [int(cubin["common"].get("CONSTANT[3]", 0)) for cubin in resource_usage(file)]
    for name in re.findall(r"NEEDED.*\[(libt\d\.so.*)\]", run("readelf", "-d", file).out):
        sizes.append(largest_bank(twin, next(twin.binary.rglob(name))))
    return max(sizes)


def largest_budgeted_bank(shape, twin, target):
    twin.build("--target", "clean").ok()
    twin.build("--target", target).ok()
    built = {path.name: path for path in twin.binary.rglob("*t[0-9]*") if path.is_file()}
    names = [target.file_name() for target in shape.targets if target.budgeted]
    return max((largest_bank(twin, built[name]) for name in names if name in built), default=0)


def cuda_objects(project):
    return {path.name for path in project.binary.rglob("t[0-9].cu.o")}


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 3)) for seed in range(150)]
)
def test_verdict_through_a_history(new_project, needs, tmp_path, detected_compilers, seed):
    rng = random.Random(seed)
    shape = RandomProject(rng)
    generator = rng.choice(["Ninja", "Ninja", "Unix Makefiles", "Ninja Multi-Config"])
    cmake = rng.choice(["3.25", "4.4"])
    project, twin = (new_project(generator, cmake) for _ in range(2))
    twin.binary = twin.binary.with_name("twin")
    project.define(shape.top_lists(), shape.files(), archs="80-real", rdc=shape.rdc, find=False)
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
    twin.configure(*options).ok()
    project.configure(*options, f"-DLIMIT={limit}").ok()

    large = None
    ever_built = set()
    for step in [
        rng.choice(["none", "edit"]),
        "edit",
        *rng.choices(["edit", "limit", "fresh", "none"], k=2),
    ]:
        # Only the default build sees to a library that is not linked again.
        whole_build = spares_links or step in ("limit", "fresh") or rng.random() < 0.5
        if step == "edit":
            before, large = large, rng.choice([None, *(target.name for target in shape.targets)])
            write(
                project.source,
                {
                    f"{name}.cu": table(name, size)
                    for name, size in ((before, 16), (large, 40000))
                    if name
                },
            )
        elif step == "limit":
            limit = rng.choice(LIMITS)
            project.configure(f"-DLIMIT={limit}").ok()
        elif step == "fresh":
            anew = [
                "--fresh",
                "-G",
                generator,
                f"-DCMAKE_PREFIX_PATH={PREFIX}",
                f"-DCMAKE_CUDA_COMPILER={NVCC}",
                "-DCMAKE_BUILD_TYPE=Release",
            ]
            project.configure(*anew, *options, f"-DLIMIT={limit}").ok()
        target = "all" if whole_build else rng.choice(shape.targets).name
        is_over = largest_budgeted_bank(shape, twin, target) > limit
        result = project.build("--target", target)
        assert (result.code != 0, "over budget" in result.text) == (is_over, is_over), (
            f"{step}, then {target}:\n{result.text}"
        )
        ever_built |= cuda_objects(twin)
        assert cuda_objects(project) <= ever_built
