"""How the gate is wired into a build whose CUDA compiler is Clang."""

import re

import pytest

from clangs import CLANG_19, CLANG_22, Clang, assert_equals_cuobjdump
from harness import CHATTER, CHURN, TOOLS, by_name, cli, messages, module, run, table
from test_cases import full

SPILLING = '#include "churn.cuh"\n__global__ void __launch_bounds__(1024) k(float* v, int n) { *v = churn<90>(v, n); }\n'


@pytest.fixture
def clang_project(new_project):
    def make(generator="Ninja", clang=CLANG_19, cmake=None):
        return clang.use_in(new_project(generator, cmake=cmake or clang.cmake))

    return make


@pytest.mark.parametrize(
    ("generator", "cmake"),
    [
        ("Ninja", "4.4"),
        full("Ninja", "3.20"),
        full("Ninja Multi-Config", "4.4"),
        full("Unix Makefiles", "3.25"),
        full("Unix Makefiles", "4.4"),
    ],
)
def test_a_link_in_another_directory_fails_once_for_all_gpus(clang_project, generator, cmake):
    files = {
        "parts/CMakeLists.txt": "add_executable(app ../main.cpp a.cu b.cu)",
        "parts/a.cu": table("left", 40000),
        "parts/b.cu": table("right", 30000),
    }
    project = clang_project(generator, cmake=cmake)
    project.define("add_subdirectory(parts)\ncuda_budget(app CMEM 60K)", files, archs="80 90")
    said = messages(project.build("-j2").failed())
    assert f"({70000:#x} bytes" in said
    assert said.count("70,000 used") == 1
    assert "[CMEM, sm_80 sm_90]" in said
    assert "70,000 used" in messages(project.build().failed())

    project.edit("parts/b.cu", "30000", "20000")
    project.build().ok()
    assert_equals_cuobjdump(project.report(), project.binary / "parts" / project.config / "app")
    rows = by_name(module(project.report(), "sm_90")["constant"]["symbols"])
    assert (rows["left"]["source"], rows["right"]["source"]) == ("parts/a.cu", "parts/b.cu")

    built = project.times("*.o") | project.times("*.cubin")
    project.edit("CMakeLists.txt", "60K", "50K")
    assert "60,000 used; budget 51,200" in messages(project.build().failed())
    assert project.times("*.o") | project.times("*.cubin") == built


@pytest.mark.parametrize("rdc", [False, full(True)])
def test_spills_are_recorded_and_survive_a_cache_hit(clang_project, needs, tmp_path, rdc):
    ccache = needs(TOOLS / "caches/bin/ccache")
    lists = f"""
        set(CMAKE_CUDA_COMPILER_LAUNCHER {ccache})
        add_executable(app main.cpp k.cu)
        target_compile_options(app PRIVATE -Werror)
        cuda_budget(app CMEM 60K)
        """
    project = clang_project().define(lists, {"churn.cuh": CHURN, "k.cu": SPILLING}, rdc=rdc)
    project.env |= {"CCACHE_DIR": str(tmp_path / "cache")}
    project.build().ok()
    for path in project.binary.rglob("k.cu.o*"):
        path.unlink()
    said = messages(project.build().ok())
    assert not any(text in said for text in CHATTER)
    assert re.search(r"_cache_hit\t1", run(ccache, "--print-stats", env=project.env).out)

    flags = ["-O3", "--offload-arch=sm_80", "--cuda-device-only", *(["-fgpu-rdc"] if rdc else [])]
    log = CLANG_19.run(project.source, *flags, "-Xcuda-ptxas", "-v", "-c", "k.cu").ok().err
    stores = int(re.search(r"(\d+) bytes spill stores", log)[1])
    assert by_name(module(project.report())["kernels"])["k"]["spill_stores"] == stores > 0
    assert cli("check", project.binary).ok().err == ""


@pytest.mark.full
@pytest.mark.parametrize(
    "clang", [Clang(19, "12.4", "3.25", "--offload-new-driver"), Clang(22, "12.4", "4.4")], ids=str
)
def test_a_link_that_drops_the_new_drivers_kernels_fails(clang_project, clang):
    project = clang_project(clang=clang)
    project.define(
        "add_executable(app main.cpp a.cu)\ncuda_budget(app CMEM 1K)", {"a.cu": table("gain", 100)}
    )
    said = messages(project.build().failed())
    assert said.count("has lost the device code of 1 kernel: read_gain") == 1
    assert "compile with --no-offload-new-driver" in said

    project.configure(f"{project.compiler_options[-1]} --no-offload-new-driver").ok()
    project.build().ok()
    assert module(project.report())["constant"]["used"] == 100


@pytest.mark.full
@pytest.mark.parametrize("clang", [CLANG_19, CLANG_22], ids=str)
def test_clangs_own_device_link(clang_project, clang):
    lists = f"""
        add_library(parts STATIC b.cu)
        add_executable(app main.cu a.cu)
        target_link_libraries(app PRIVATE parts)
        target_compile_options(parts PRIVATE -fgpu-rdc --offload-new-driver)
        target_compile_options(app PRIVATE -fgpu-rdc --offload-new-driver)
        target_link_options(app PRIVATE --offload-link --cuda-path={clang.toolkit})
        cuda_budget(app CMEM 60K)
        """
    files = {
        "main.cu": "void run_right(char*);\nint main() { run_right(nullptr); }",
        "a.cu": table("left", 40000),
        "b.cu": table("right", 30000),
    }
    project = clang_project(clang=clang).define(lists, files, rdc=False)
    said = messages(project.build().failed())
    assert f"({70000:#x} bytes" in said
    assert "70,000 used" in said
    assert "parts: b.cu" in said
    assert "70,000 used" in cli("report", project.binary).failed().out

    project.edit("b.cu", "30000", "20000")
    project.build().ok()
    assert module(project.report())["kind"] == "rdc"
    assert_equals_cuobjdump(project.report(), project.output("app"))
