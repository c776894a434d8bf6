"""The wheel, the tarball and the GitHub Action, used from outside the checkout."""

import re
import tarfile

import pytest

from harness import CLI, NVCC, PREFIX, ROOT, TOOLS, compile_files, run, table, write


def test_the_action_writes_a_summary_and_an_annotation_at_the_line(tmp_path):
    compile_files(tmp_path, {"a b.cu": table("wide", 2000)}, "-arch=sm_80", "-c", recorded=True)
    with tarfile.open(tmp_path / "package.tar.gz", "w:gz", compresslevel=1) as package:
        package.add(CLI, "cuda-budget/bin/cuda-budget")
    env = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": "summary.md",
        "GITHUB_OUTPUT": "outputs",
        "BUDGET_PATH": "a b.o",
        "BUDGET_PACKAGE": "package.tar.gz",
    }
    step = ROOT / "scripts/check-in-action"
    said = run(step, cwd=tmp_path, env=env | {"BUDGET_OPTIONS": "--cmem '1K'"})
    assert said.code == 1
    assert re.search(r"(?m)^::error title=CudaBudget CMEM,file=[^,]*a b.cu,line=1::.*%0A", said.out)
    assert "wide" in (tmp_path / "summary.md").read_text()
    assert (
        "::error" not in run(step, cwd=tmp_path, env=env | {"BUDGET_OPTIONS": "--cmem 2K"}).ok().out
    )
    run(step, cwd=tmp_path, env=env | {"BUDGET_OPTIONS": "--cmem '1K"}).failed()


@pytest.mark.full
def test_scikit_build_core_finds_the_package_in_the_wheel(tmp_path, needs):
    wheel = run(ROOT / "scripts/make-wheel", PREFIX, tmp_path / "wheels").ok().out.strip()
    run(
        needs(TOOLS / "python-builds/bin/python"),
        "-m",
        "venv",
        "--system-site-packages",
        tmp_path / "env",
    ).ok()
    pip = (
        tmp_path / "env/bin/python",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
    )
    run(*pip, wheel).ok()
    files = {
        "pyproject.toml": """
            [build-system]
            requires = ["scikit-build-core", "cudabudget"]
            build-backend = "scikit_build_core.build"
            [project]
            name = "ops"
            version = "1"
            """,
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.20)
            set(CMAKE_CUDA_ARCHITECTURES 80)
            project(ops CUDA)
            find_package(CudaBudget REQUIRED)
            add_library(ops MODULE k.cu)
            cuda_budget(ops CMEM 1K)
            install(TARGETS ops DESTINATION .)
            """,
        "k.cu": table("wide", 2000),
    }
    write(tmp_path / "ops", files)
    env = {"CUDACXX": str(NVCC), "PATH": "/usr/bin:/bin"}
    said = run(*pip, "--check-build-dependencies", tmp_path / "ops", env=env).failed()
    assert "2,000 used; budget 1,024" in said.text
    write(tmp_path / "ops", {"k.cu": table("wide", 1000)})
    watched = (tmp_path / "env/bin/cuda-budget", "exec", "--cmem", "900", "--", *pip, ".")
    said = run(*watched, cwd=tmp_path / "ops", env=env)
    assert (said.code, "1,000 used; budget 900" in said.out, "k.cu:1" in said.out) == (
        1,
        True,
        True,
    ), said.text


@pytest.mark.full
def test_the_packages_need_no_library(tmp_path):
    wheel, tarball = run(ROOT / "scripts/package").ok().out.splitlines()[-2:]
    assert "manylinux_2_28" in wheel
    run("tar", "-xzf", tarball, "--strip-components=1", cwd=tmp_path).ok()
    for program in (tmp_path / "bin").iterdir():
        assert "no dynamic section" in run("readelf", "--dynamic", program).ok().out
    run("tar", "-cJf", tmp_path / "k.tar.xz", "-C", ROOT / "tests/binaries", "whole.o").ok()
    assert "whole.cu" in run(tmp_path / "bin/cuda-budget", "report", tmp_path / "k.tar.xz").ok().out
