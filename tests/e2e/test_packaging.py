"""Every way in: packages, FetchContent, add_subdirectory, cross builds, and other compilers."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import NVCC, PREFIX, ROOT, TOOLS, blocks, module, run, table

BUILD = Path(os.environ.get("CUDA_BUDGET_BUILD", ROOT / "build/test"))


def run_example(folder, *options):
    """The main job, on a copy of the example in `folder`."""
    build = folder / "build"
    run(
        "cmake",
        "-S",
        folder,
        "-B",
        build,
        "-G",
        "Ninja",
        f"-DCMAKE_CUDA_COMPILER={NVCC}",
        "-DCMAKE_CUDA_ARCHITECTURES=80",
        *options,
    ).ok()
    assert "prism: ok; constant memory 26,624 of 61,440" in run("cmake", "--build", build).ok().text
    run("cmake", build, "-DOVER_BUDGET=ON").ok()
    said = run("cmake", "--build", build).failed().text
    assert "prism: constant memory is 2,048 bytes over budget" in said
    assert "that frees 24,576 bytes" in said
    return build


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "example-project", tmp_path / "example")


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    anywhere = shutil.ignore_patterns(".git", "node_modules", ".*_cache")
    at_the_top = shutil.ignore_patterns(".git", "build*", ".*_cache")
    shutil.copytree(
        ROOT,
        folder,
        ignore=lambda at, names: (at_the_top if at == str(ROOT) else anywhere)(at, names),
    )
    return folder


def test_unpacked_tarball(tmp_path, example):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", tmp_path).ok()
    run("tar", "xf", next(tmp_path.glob("*.tar.gz")), cwd=tmp_path).ok()
    moved = next(tmp_path.glob("cuda-budget-*/")).rename(tmp_path / "moved here")
    build = run_example(example, f"-DCMAKE_PREFIX_PATH={moved}", "-DUSE_LTO=ON")
    assert '"kind": "lto"' in (build / "cuda-budget/prism.json").read_text()


def test_a_project_that_asks_for_an_earlier_version_finds_this_one(project):
    project.define("find_package(CudaBudget 0.1 REQUIRED)", find=False).configure().ok()
    project.edit("CMakeLists.txt", "0.1", "9.0")
    project.configure().failed()


def test_debian_package_declares_what_it_loads(tmp_path, needs):
    needs("dpkg-shlibdeps")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", tmp_path).ok()
    package = next(tmp_path.glob("*.deb"))
    assert "libc6" in run("dpkg-deb", "--field", package, "Depends").ok().out
    run("dpkg-deb", "--extract", package, tmp_path / "root").ok()
    run(tmp_path / "root/usr/bin/cuda-budget", "--version").ok()
    assert (tmp_path / "root/usr/lib/cmake/CudaBudget/Inject.cmake").exists()
    terms = (tmp_path / "root/usr/share/doc/cuda-budget/copyright").read_text()
    assert "Apache License, Version 2.0" in terms
    assert (ROOT / "THIRD-PARTY-NOTICES").read_text() in terms


def test_every_library_that_is_linked_has_its_notice():
    wanted = (ROOT / "cmake/build/dependencies.cmake").read_text()
    libraries = re.findall(r"^ *find_dependency_target\((\w+)", wanted, re.MULTILINE)
    notices = (PREFIX / "share/doc/cuda-budget/THIRD-PARTY-NOTICES").read_text()
    assert "zstd" in libraries
    assert [
        name for name in libraries if not re.search(rf"(?i)\n{name}\n-+\n\nCopyright", notices)
    ] == []


@pytest.mark.full
def test_fetch_content_from_a_git_url(example, checkout):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "all"]):
        run(*git, *step, cwd=checkout).ok()
    lists = example / "CMakeLists.txt"
    fetch = blocks("docs/install.md", "cmake")[0]
    fetch = fetch.replace("<url>", f"file://{checkout}").replace("<tag>", "main")
    lists.write_text(
        lists.read_text().replace("find_package", fetch + "include(CTest)\nfind_package")
    )
    # Optimising the programs would take most of this test's time.
    compiler = example / "quick-c++"
    compiler.write_text('#!/bin/sh\nexec c++ "$@" -O0\n')
    compiler.chmod(0o755)
    build = run_example(
        example, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCUDA_BUDGET_HOST_CXX={compiler}"
    )
    commands = (build / "compile_commands.json").read_text()
    assert not any(word in commands for word in ("-Wall", "++20", "FMT_", "cudabudget-src"))
    assert "Total Tests: 0" in run("ctest", "-N", cwd=build).out


@pytest.mark.full
def test_install_as_the_readme_says(tmp_path, example, checkout):
    run("bash", "-ec", blocks("README.md", "sh")[1], cwd=checkout, env={"HOME": str(tmp_path)}).ok()
    run_example(example, f"-DCMAKE_PREFIX_PATH={tmp_path}/.local")


def cuda_only(project, checkout):
    files = {"k.cu": table("a", 2000) + "int main() {}"}
    lists = f'add_subdirectory("{checkout}" budget)\nadd_executable(app k.cu)\ncuda_budget(app CMEM 1K)\nget_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)\nmessage("languages: ${{languages}}.")'
    project.shared = None
    return project.define(lists, files, find=False, languages="CUDA")


@pytest.mark.full
def test_add_subdirectory_without_cxx(new_project, checkout):
    project = cuda_only(new_project("Unix Makefiles", cmake="3.20"), checkout)
    assert "languages: CUDA." in project.configure().ok().err
    assert "976 bytes over budget" in project.build().failed().text


def test_cross_build_with_a_host_copy_of_the_tools(project, checkout):
    cross = ("-DCMAKE_SYSTEM_NAME=Linux", f"-DCUDA_BUDGET_HOST_TOOLS={PREFIX}")
    assert "languages: CUDA." in cuda_only(project, checkout).configure(*cross).ok().err
    project.build().failed()
    assert module(project.report())["constant"]["used"] == 2000
    assert not (project.binary / "budget/tools").exists()
    assert "do not run on this machine" in " ".join(
        project.configure("-DCUDA_BUDGET_HOST_TOOLS=/absent").failed().err.split()
    )


def test_missing_libraries_are_named_with_their_packages(tmp_path):
    modes = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "PACKAGE")]
    hide = (f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", *modes)
    said = run("cmake", "-S", ROOT, "-B", tmp_path, *hide).failed().err
    said = " ".join(said.split())
    assert re.search("apt-get install .*libcapstone-dev .*liblz4-dev zlib1g-dev libzstd-dev", said)
    assert "lz4-c zlib zstd" in said


@pytest.mark.full
@pytest.mark.parametrize(
    ("compiler", "boost"), [("clang++", "boost-1.74"), ("g++", "boost-1.81"), ("g++", "libraries")]
)
def test_other_compilers_and_boosts(tmp_path, example, needs, compiler, boost):
    headers = TOOLS / boost / "include"
    if not (headers / "boost").exists():
        pytest.skip(f"{headers} is not installed; scripts/test --full installs it")
    options = [
        f"-DCMAKE_CXX_COMPILER={needs(compiler)}",
        f"-DCUDA_BUDGET_Boost_INCLUDE_DIR={headers}",
        "-DCUDA_BUDGET_WERROR=ON",
    ]
    if boost == "libraries":
        options.append(f"-DCMAKE_PREFIX_PATH={TOOLS / boost}")
    run("cmake", "-S", ROOT, "-B", tmp_path / "tool", "-G", "Ninja", *options).ok()
    run("cmake", "--build", tmp_path / "tool").ok()
    run("cmake", "--install", tmp_path / "tool", "--prefix", tmp_path / "prefix").ok()
    run_example(example, f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
