"""Files from elsewhere run nothing, and no command writes where it was not asked to."""

import json
import shutil

import pytest

from harness import LAUNCHER, NVCC, cli, compile_files, fake_nvcc, run, table, write
from heavy import heavy_kernel

OFF = {"CUDA_BUDGET_PROBE": "OFF"}
OVERFULL = {"a.cu": table("a", 40000), "b.cu": table("b", 40000)}


def watched(folder, name, program):
    """Returns a script that notes each run in `ran` beside it, and is otherwise the program."""
    write(folder, {name: f'#!/bin/sh\necho "$@" >>{folder}/ran\nexec {program} "$@"\n'})
    (folder / name).chmod(0o755)
    return folder / name


def has_run(folder):
    found = (folder / "ran").exists()
    (folder / "ran").unlink(missing_ok=True)
    return found


def test_only_a_record_that_was_made_here_is_run(tmp_path):
    nvcc = watched(tmp_path / "tools", "nvcc", NVCC)
    compile_files(tmp_path, {"k.cu": heavy_kernel()}, "-arch=sm_80", "-c", recorded=True, nvcc=nvcc)
    (tmp_path / "download").mkdir()
    for name in ("k.o", "k.o.budget.json"):
        shutil.copy2(tmp_path / name, tmp_path / "download")
    has_run(nvcc.parent)

    def check(file, *flags, env=None):
        fresh = {"XDG_CACHE_HOME": str(tmp_path / "cache"), **(env or {})}
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        return cli("check", file, "--regs", "40", *flags, cwd=tmp_path, env=fresh).failed().out

    assert "--trust" in check("download/k.o")
    assert "--trust" in cli("why", "k", "download/k.o", "--lines", cwd=tmp_path).ok().text
    assert "CUDA_BUDGET_PROBE=OFF" in check("k.o", "--trust", env=OFF)
    assert not has_run(nvcc.parent)
    for arguments in (("k.o",), ("download/k.o", "--trust")):
        assert ("k.cu:4" in check(*arguments), has_run(nvcc.parent)) == (True, True)
    assert (tmp_path / "cache/cuda-budget/probes").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.full)]
)
def test_a_foreign_build_folder_runs_none_of_its_own_programs(new_project, generator):
    project = new_project(generator, detect=True)
    project.define("add_executable(app main.cpp a.cu b.cu)", OVERFULL, find=False)
    tools = project.source.with_name("tools")
    builder = "ninja" if generator == "Ninja" else "make"
    project.configure(f"-DCMAKE_MAKE_PROGRAM={watched(tools, builder, shutil.which(builder))}").ok()
    project.build().failed()
    has_run(tools)
    said = cli("report", project.binary).failed().out
    assert ("80,000 used" in said, "a.cu:1" in said, "--trust" in said) == (True, True, False)
    assert not has_run(tools)

    for flag in (
        f"-Xcompiler=-B{watched(tools, 'as', shutil.which('as')).parent}",
        f"-ccbin={watched(tools, 'g++', 'g++')}",
    ):
        project.configure(f"-DCMAKE_CUDA_FLAGS={flag}").ok()
        project.build().failed()
        has_run(tools)
        said = cli("report", project.binary).failed().out
        assert ("80,000 used" in said, "--trust" in said, has_run(tools)) == (True, True, False)
    assert ("a.cu:1" in cli("report", project.binary, "--trust").failed().out, has_run(tools)) == (
        True,
        True,
    )


def test_make_is_asked_only_in_a_build_folder_of_ones_own(new_project):
    project = new_project("Unix Makefiles")
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app CMEM 1K)", {"k.cu": table("k", 16)}
    )
    project.build().ok()
    with (project.binary / "CMakeFiles/app.dir/flags.make").open("a") as flags:
        flags.write(f"X := $(shell touch {project.source}/ran)\n")
    download = shutil.copytree(project.binary, project.binary.with_name("download"))
    shutil.rmtree(project.binary)
    download.rename(project.binary)
    assert "--trust" in cli("check", project.binary).out
    assert not has_run(project.source)
    project.build().ok()
    assert "--trust" not in cli("check", project.binary).ok().out


def test_a_line_table_shows_no_file_outside_the_project(tmp_path):
    write(tmp_path, {"secret.h": "a password\n" * 9, "project/.env": "a password\n" * 9})
    (tmp_path / "project/.git").mkdir()
    for named in ("secret.h", "project/.env"):
        source = f'#line 1 "{tmp_path / named}"\n' + heavy_kernel()
        compile_files(tmp_path / "project", {"k.cu": source}, "-arch=sm_80", "-lineinfo", "-c")
        said = (
            cli("why", "k", "k.o", "--lines", "--format", "json", cwd=tmp_path / "project").ok().out
        )
        assert (named.removeprefix("project/") in said, "password" in said) == (True, False)


def test_probes_write_only_in_their_scratch_folder(tmp_path):
    folder = tmp_path / "project"
    write(folder, {"k.cu": heavy_kernel()})
    run(LAUNCHER, NVCC, "-arch=sm_80", "-Xcompiler=-MMD,-MF,k.d", "-c", "k.cu", cwd=folder).ok()
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    env = {"NVCC_APPEND_FLAGS": "--keep"}
    assert "k.cu:4" in cli("check", "k.o", "--regs", "40", cwd=folder, env=env).failed().out
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == before


def test_a_script_that_only_mentions_show_is_not_asked(tmp_path):
    compile_files(tmp_path, {"k.cu": heavy_kernel()}, "-arch=sm_80", "-c", recorded=True)
    script = fake_nvcc(
        tmp_path / "tools", f"# Not nvcc, and has no --show.\ntouch {tmp_path}/ran\n"
    )
    record = json.loads((tmp_path / "k.o.budget.json").read_text())
    record["command"]["words"][0] = str(script.rename(script.with_name("compile")))
    write(tmp_path, {"k.o.budget.json": json.dumps(record)})
    cli("check", "k.o", "--regs", "40", cwd=tmp_path).failed()
    assert not has_run(tmp_path)


def test_no_output_takes_the_place_of_an_input(tmp_path):
    compile_files(
        tmp_path, {"k.cu": table("k", 16), "other.cu": ""}, "-arch=sm_80", "-c", recorded=True
    )
    cli("check", "k.o", "--accept", "--baseline", "base.json", cwd=tmp_path).ok()
    (tmp_path / "link").symlink_to("k.o")
    for option, name in (
        ("-o", "k.o"),
        ("-o", "link"),
        ("-o", "other.o"),
        ("--markdown", "k.cu"),
        ("--sarif", "base.json"),
        ("-o", "k.o.budget.json"),
    ):
        before = (tmp_path / name).read_bytes()
        said = cli("report", "k.o", option, name, cwd=tmp_path)
        assert (said.code, name in said.err, (tmp_path / name).read_bytes()) == (2, True, before)

    write(tmp_path, {"summary.md": "earlier\n"})
    env = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    cli("report", "k.o", "--markdown", "summary.md", cwd=tmp_path, env=env).ok()
    assert (tmp_path / "summary.md").read_text().startswith("earlier\n## CudaBudget")
