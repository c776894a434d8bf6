"""RUNS_ON, against what launched on a real GPU."""

import subprocess
import sys

import pytest

from harness import NVCC, ROOT, cli, messages, table

sys.path.append(str(ROOT / "tests/gpu"))
from compare_launches import agrees

ROWS = [
    line for line in (ROOT / "tests/gpu/launches.txt").read_text().splitlines() if line[0] != "#"
]


@pytest.mark.parametrize(
    "row",
    [pytest.param(row, marks=[pytest.mark.full] * (n % 7 != 6)) for n, row in enumerate(ROWS)],
)
def test_the_kernels_that_did_not_launch_on_an_h200(tmp_path, row):
    make = [ROOT / "tests/gpu/make_launches", NVCC, tmp_path]
    subprocess.run(make, input=row + "\n", text=True, check=True)
    program = next(path for path in tmp_path.iterdir() if path.is_file())
    report = cli("check", program, "--runs-on", "90", "--format", "json").json()
    assert agrees(report, set(row.split()[4].split(",")) - {"-"}), report["violations"]


def test_each_gpu_that_lacks_code_and_the_advice_for_it(project):
    lists = "add_executable(app main.cpp k.cu)\ncuda_budget(app RUNS_ON 75 86 90)"
    said = messages(
        project.define(lists, {"k.cu": table("k", 16)}, archs="80-real").build().failed()
    )
    assert [found["arch"] for found in project.report()["violations"]] == ["sm_75", "sm_90"]
    assert "add 75 and 90 to the CUDA_ARCHITECTURES of app" in said
    project.edit("CMakeLists.txt", "80-real", "80-real 75 90")
    project.build().ok()


def test_an_input_that_the_link_drops_warns_and_is_still_held_to_the_limits(project):
    lists = """
        add_library(late STATIC late.cu)
        set_target_properties(late PROPERTIES CUDA_ARCHITECTURES 90-real)
        add_executable(app main.cpp k.cu)
        target_link_libraries(app PRIVATE late)
        cuda_budget(app CMEM 1K)
        """
    project.define(lists, {"k.cu": table("k", 16), "late.cu": table("late", 2000)}, archs="80-real")
    said = messages(project.build().failed())
    assert "the device link for sm_80 drops the kernels of late.cu (read_late)" in said
    assert [(v["arch"], v["used"]) for v in project.report()["violations"]] == [("sm_90", 2000)]
