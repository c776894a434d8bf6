"""cuda-budget.exe under Wine, from the zip that scripts/build-windows packs."""

import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from harness import FIRST_LINE, NVCC, ROOT, blocks, cli, compile_files, run, table, write
from twins import BINARIES, CONTAINERS, comparable, make_twins

pytestmark = pytest.mark.full
BUILD = ROOT / "build/windows"
FOLDER = "Größe 核 x"
POSIX_ONLY = [
    "Runner.*",  # Its probes are scripts for sh.
    # These three expect the quoting of sh.
    "Text.ShellWords",
    "BuildFiles.EscapedDollarStartsNoVariable",
    "BuildFiles.DependencyFilesOfNvccAndGcc",
    "Plan.KeepsACallAsWrittenAndAsEvaluated",  # It expects an absolute path with no drive.
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    archives = list(BUILD.glob("*.zip"))
    if not archives or not shutil.which("wine"):
        pytest.skip(
            "this needs Wine and MinGW; scripts/test --full installs them if it may use apt"
        )
    folder = tmp_path_factory.mktemp("zip") / "Program Files ü"
    with zipfile.ZipFile(archives[0]) as archive:
        archive.extractall(folder)
    return folder / archives[0].stem


@pytest.fixture(scope="module")
def wine_settings(tmp_path_factory, package):
    settings = {
        "WINEPREFIX": str(tmp_path_factory.mktemp("wine")),
        "WINEDEBUG": "-all,warn+heap",  # Freed memory is overwritten.
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "LC_ALL": "C.UTF-8",
    }
    # Wine's services outlive the program that starts them, and would hold its pipes open.
    quiet = {
        "env": os.environ | settings,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
    subprocess.run(["wine", "wineboot", "--init"], check=True, **quiet)
    yield settings
    run("wineserver", "--kill", env=settings)
    run("wineserver", "--wait", env=settings)
    shutil.rmtree(settings["WINEPREFIX"])  # It links to the root of the file system.


@pytest.fixture
def exe(package, wine_settings):
    def call(*arguments, cwd=None):
        return run("wine", package / "bin/cuda-budget.exe", *arguments, cwd=cwd, env=wine_settings)

    return call


@pytest.fixture
def drive(tmp_path, wine_settings):
    """Makes the test's folder the drive W:, and returns a folder in it that has a hard name."""
    link = f"{wine_settings['WINEPREFIX']}/dosdevices/w:"
    os.symlink(tmp_path, link)
    (tmp_path / FOLDER).mkdir()
    yield tmp_path / FOLDER
    os.unlink(link)


def test_unit_tests_pass(package, wine_settings):
    # Wine's checks of the heap turn the seconds of a test with large input into many minutes.
    settings = wine_settings | {"WINEPATH": f"Z:{package}/bin", "WINEDEBUG": "-all"}
    options = "--gtest_brief=1", "--gtest_filter=-" + ":".join(POSIX_ONLY)
    result = run("wine", BUILD / "bin/unit_tests.exe", *options, env=settings).ok()
    assert re.search(r"\[  PASSED  \] \d{3}", result.out)


def test_the_zip_holds_what_the_program_needs(package):
    for notice in ("LICENSE", "THIRD-PARTY-NOTICES", "MINGW-W64-NOTICES", "GCC-RUNTIME-NOTICES"):
        assert list((package / "share/doc/cuda-budget").glob(f"{notice}*")), notice
    assert (package / "lib/cmake/CudaBudget/CudaBudgetConfig.cmake").is_file()
    packed = {file.name for file in (package / "bin").iterdir()}
    listing = run("x86_64-w64-mingw32-objdump", "-p", *(package / "bin").iterdir()).ok().out
    loaded = {name.lower() for name in re.findall(r"DLL Name: (\S+)", listing)}
    others = {name for name in loaded - packed if not name.startswith("api-ms-win-crt-")}
    # docs/windows.md names the last of these. The rest are parts of Windows.
    assert others == {"kernel32.dll", "msvcrt.dll", "shell32.dll", "user32.dll", "vcruntime140.dll"}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_reads_as_its_elf_twin_does_on_linux(tmp_path, exe, name):
    windows, elf = make_twins(name, tmp_path)
    for command in (["report"], ["size"], ["check", "--cmem", "16"]):
        expected = comparable(cli, *command, file=elf)
        assert comparable(exe, *command, file=windows) == expected
        assert comparable(exe, *command, file=elf) == expected


def test_every_command_takes_windows_paths(exe, drive):
    shutil.copy(BINARIES / "windows/linked.dll", drive / "nëw lib.dll")
    shutil.copy(BINARIES / "windows/whole.exe", drive / "old.exe")
    new, old = rf"W:\{FOLDER}\nëw lib.dll", rf"w:/{FOLDER}\old.exe"
    assert "nëw lib.dll" in exe("report", new).ok().out
    assert "1,000" in exe("why", "look*", new).ok().out
    assert "sm_80" in exe("size", new).ok().out
    assert "mix" in exe("diff", old, new).ok().out
    exe("check", rf"..\{FOLDER}\old.exe", "--cmem", "1000", cwd=drive).ok()
    assert exe("check", new, "--cmem", "999").code == 1

    both = exe("report", rf"W:\{FOLDER}\*.???", "--format", "json").json()
    assert len(both["modules"]) == 3
    exe("report", new, "--format", "json", "-o", rf"W:\{FOLDER}\ö ut\r.json").ok()
    assert json.loads((drive / "ö ut/r.json").read_text())["target"] == "nëw lib.dll"
    missing = exe("report", rf"W:\{FOLDER}\nö.obj")
    assert missing.code == 2
    assert rf"cuda-budget: error: cannot read W:\{FOLDER}\nö.obj" in missing.err


def test_a_baseline_from_windows_holds_on_linux(exe, drive):
    for name in ("whole.obj", "parts.lib"):
        shutil.copy(BINARIES / "windows" / name, drive)
    files = [rf"W:\{FOLDER}\whole.obj", rf"W:\{FOLDER}\parts.lib"]
    exe("check", *files, "--baseline", rf"W:\{FOLDER}\b ü.json", "--accept").ok()
    exe("check", *files, "--baseline", rf"W:\{FOLDER}\b ü.json", "--no-new").ok()
    cli("check", "whole.obj", "parts.lib", "--baseline", "b ü.json", "--no-new", cwd=drive).ok()


def test_the_post_build_step_fails_in_the_form_of_visual_studio(package, wine_settings, drive):
    source = "__shared__ char tile[40000];\n"
    source += "__global__ void fill(char* v) { tile[*v] = 1; __syncthreads(); *v = tile[v[1]]; }\n"
    compile_files(drive, {"k.cu": source}, "-ptx", "-arch=sm_80", "-lineinfo")
    # The PTX is made to name its source as it would on Windows.
    path = r"W:\my work\k.cu"
    ptx = re.sub(r'".*/k\.cu"', lambda _: json.dumps(path), (drive / "k.o").read_text())
    (drive / "k.ptx").write_text(ptx)
    run(NVCC, "-fatbin", "-arch=sm_80", "-lineinfo", "k.ptx", "-o", "k.o", cwd=drive).ok()
    step = blocks("docs/windows.md", "bat")[0].strip()
    step = step.replace(r"C:\Tools\cuda-budget", f"Z:{package}".replace("/", "\\"))
    step = step.replace("$(TargetPath)", rf"W:\{FOLDER}\k.o")
    # A batch file is read in the console's code page, so the line reaches cmd in a variable.
    result = run("wine", "cmd", "/c", "%STEP%", env=wine_settings | {"STEP": step})
    assert result.code == 1, result.text
    assert result.out.startswith(f"{path}(2): error: k.o: kernel 'fill' is"), result.text


def test_the_cmake_package_drives_the_program(new_project, package, wine_settings, tmp_path):
    """CMake and nvcc are those of Linux, so this tests our half of the gate on Windows."""
    # CMake for Windows ends the lines of the files that it writes with CR LF.
    program = tmp_path / "tools/cuda-budget.exe"
    script = f"""
        #!/bin/sh
        find '{tmp_path}' -name '*.plan' -o -name configured.txt -o -name shared-libraries.txt |
          xargs -r sed -i 's/\\r*$/\\r/'
        exec wine '{package}/bin/cuda-budget.exe' "$@"
        """
    write(tmp_path, {"tools/cuda-budget.exe": script, "as.cmake": "set(CMAKE_HOST_WIN32 TRUE)"})
    program.chmod(0o755)
    project = new_project("Unix Makefiles")
    project.env = wine_settings
    lists = "add_executable(app main.cpp k.cu)\ncuda_budget(app CMEM 1000 BASELINE app.json)"
    project.define(lists, {"k.cu": table("weights", 1000)})
    project.configure(
        f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/as.cmake", f"-DCUDA_BUDGET_HOST_TOOLS={program.parent}"
    ).ok()
    project.build("--target", "app_budget_accept").ok()
    project.build().ok()
    assert project.page_data()
    project.edit("k.cu", "[1000]", "[1008]")
    said = project.build().failed().text
    assert rf"source\CMakeLists.txt({FIRST_LINE + 1}): error: app: constant memory is 8" in said
    assert not project.output("app").exists()
