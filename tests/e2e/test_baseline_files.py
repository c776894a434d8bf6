"""A baseline depends on the code alone, and accepting one loses nothing."""

import json
import shutil

import pytest

from harness import cli, compile_files, table, write

GUARDED = "add_executable(app main.cpp k.cu)\ncuda_budget(app BASELINE base.json)\n"


@pytest.mark.parametrize("rdc", [False, pytest.param(True, marks=pytest.mark.full)])
def test_the_path_of_the_checkout_is_no_growth(new_project, rdc):
    source = """
        #include <cassert>
        #include <cstdio>
        __device__ double weights[3] = {1, 2, 3};
        __global__ void k(double* p) { assert(*p > 0); printf("at " __FILE__ ":%d\\n", __LINE__); *p = weights[int(*p)]; }
        void run() { k<<<1, 1>>>(nullptr); }
        """
    first = new_project(folder="a").define(GUARDED, {"k.cu": source}, rdc=rdc)
    first.build("--target", "app_budget_accept").ok()
    accepted = (first.source / "base.json").read_text()
    second = new_project(folder="ci/a much longer/path")
    shutil.copytree(first.source, second.source)
    second.build().ok()
    second.build("--target", "app_budget_accept").ok()
    assert (second.source / "base.json").read_text() == accepted
    second.edit("k.cu", "weights[3]", "weights[4]")
    assert "8 bytes over the baseline" in second.build().failed().text


def test_accepting_keeps_the_architectures_of_other_machines(tmp_path):
    def check(arch, size, *flags):
        compile_files(tmp_path, {"k.cu": table("gain", size)}, f"-arch=sm_{arch}", "-c")
        return cli(
            "check",
            "k.o",
            "--baseline",
            "base.json",
            "--guard",
            "CMEM",
            "FATBIN",
            *flags,
            cwd=tmp_path,
        )

    check(80, 100, "--accept").ok()
    assert "kept from other builds: sm_80" in check(86, 4000, "--accept").ok().out
    assert "gone" not in check(80, 100).ok().out
    said = check(80, 4000).failed().out
    assert ("3,900 bytes over the baseline" in said, "FATBIN" in said) == (True, True)


def test_accepting_overwrites_nothing_but_its_own_baseline(tmp_path):
    compile_files(tmp_path, {"a.cu": table("a", 16), "b.cu": table("b", 16)}, "-arch=sm_80", "-c")
    cli("check", "b.o", "--accept", "--baseline", "other.json", cwd=tmp_path).ok()
    cli("report", "a.o", "--format", "json", "-o", "report.json", cwd=tmp_path).ok()
    newer = json.dumps({"schema_version": 99, "kind": "baseline"})
    write(tmp_path, {"package.json": '{"name": "app"}', "newer.json": newer})
    for name in ("a.cu", "a.o", "other.json", "report.json", "package.json", "newer.json"):
        before = (tmp_path / name).read_bytes()
        said = cli("check", "a.o", "--accept", "--baseline", name, cwd=tmp_path)
        assert (said.code, name in said.err, (tmp_path / name).read_bytes()) == (2, True, before)
    assert "does not guard" in cli("check", "a.o", "--baseline", "other.json", cwd=tmp_path).out


def test_two_targets_share_a_baseline_only_while_they_are_alike(project):
    lists = GUARDED + "add_executable(tool main.cpp k.cu)\ncuda_budget(tool BASELINE base.json)\n"
    project.define(lists, {"k.cu": table("gain", "SIZE")})
    project.configure("-DCMAKE_CUDA_FLAGS=-DSIZE=100").ok()
    for target in ("app", "tool"):
        project.build("--target", f"{target}_budget_accept").ok()
    accepted = (project.source / "base.json").read_text()
    project.edit(
        "CMakeLists.txt",
        "cuda_budget(tool",
        "target_sources(tool PRIVATE more.cu)\ncuda_budget(tool",
    )
    write(project.source, {"more.cu": table("more", 200)})
    assert "is the baseline of app" in project.build("--target", "tool_budget_accept").failed().text
    assert (project.source / "base.json").read_text() == accepted
