"""Drives the installed CudaBudget with the real nvcc and CMake."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(os.environ.get("CUDA_BUDGET_PREFIX", ROOT / "build/prefix"))
TOOLS = Path(os.environ.get("CUDA_BUDGET_TOOLS", Path.home() / ".cache/cudabudget"))
NVCC = Path(os.environ.get("CUDA_BUDGET_NVCC", TOOLS / "cuda-13.0/bin/nvcc"))
CUOBJDUMP = NVCC.resolve().parent / "cuobjdump"
CLI = PREFIX / "bin/cuda-budget"
LAUNCHER = PREFIX / "bin/cuda-budget-launcher"
CHATTER = ("ptxas info", "nvlink info", "bytes stack frame")

CHURN = (ROOT / "tests/cases/regs-from-callee/churn.cuh").read_text()


@dataclass
class Result:
    code: int
    out: str
    err: str = ""

    @property
    def text(self) -> str:
        return self.out + self.err

    def ok(self) -> Result:
        assert self.code == 0, self.text
        return self

    def failed(self) -> Result:
        assert self.code != 0, self.text
        return self

    def json(self) -> Json:
        assert self.code in (0, 1), self.text
        data: Json = json.loads(self.out)
        return data


def run(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Result:
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def cli(*arguments: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Result:
    return run(CLI, *arguments, cwd=cwd, env={"CUDACXX": str(NVCC)} | (env or {}))


def report_of(*arguments: object, cwd: Path | None = None) -> Json:
    return cli("report", *arguments, "--format", "json", cwd=cwd).json()


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"))


def compile_files(
    folder: Path, files: dict[str, str], *flags: str, recorded: bool = False, nvcc: Path = NVCC
) -> list[str]:
    """Writes the files, compiles the .cu ones, and returns the objects' names."""
    write(folder, files)
    objects = []
    for name in files:
        if name.endswith(".cu"):
            objects.append(name.removesuffix(".cu") + ".o")
            launcher = [LAUNCHER] if recorded else []
            run(*launcher, nvcc, "-std=c++17", *flags, name, "-o", objects[-1], cwd=folder).ok()
    return objects


def object_from_ptx(stem: Path, ptx: str) -> str:
    """Makes `stem`.o, far quicker than nvcc could, with no host information. Returns ptxas's log."""
    tools = NVCC.resolve().parent
    stem.with_suffix(".ptx").write_text(".version 8.0\n.target sm_80\n.address_size 64\n" + ptx)
    log = (
        run(tools / "ptxas", "-v", "-c", "-arch=sm_80", f"{stem}.ptx", "-o", f"{stem}.cubin")
        .ok()
        .err
    )
    images = [
        f"--image3=kind={kind},sm=80,file={stem}.{end}"
        for kind, end in (("elf", "cubin"), ("ptx", "ptx"))
    ]
    run(tools / "fatbinary", "-64", "--device-c", f"--create={stem}.fatbin", *images).ok()
    # nvlink skips an object that has no .nvFatBinSegment.
    stem.with_suffix(".s").write_text(f"""
        .section __nv_relfatbin,"a"; .balign 8; .incbin "{stem}.fatbin"
        .section __nv_module_id,"a"; .asciz "_{stem.name}"
        .section .nvFatBinSegment,"aw"; .globl __fatbinwrap_{stem.name}
        __fatbinwrap_{stem.name}: .long 0x466243b1, 1; .quad 0, 0
        .section .note.GNU-stack,"",@progbits
        """)
    run("as", f"{stem}.s", "-o", f"{stem}.o").ok()
    return log


def table(name: str, size: int, qualifier: str = "") -> str:
    """A constant of `size` bytes, a kernel that reads it and host code that uses both."""
    return (
        f"{qualifier} __constant__ char {name}[{size}];\n"
        f"__global__ void read_{name}(char* v, int i) {{ v[0] = {name}[i]; }}\n"
        f"void run_{name}(char* v) {{\n"
        f"  cudaMemcpyToSymbol({name}, v, 1);\n"
        f"  read_{name}<<<1, 1>>>(v, 0);\n"
        "}\n"
    ).lstrip()


def reader(name: str, symbol: str, header: str) -> str:
    return (
        f'#include "{header}"\n'
        f"__global__ void {name}(char* v, int i) {{ v[0] = {symbol}[i]; }}\n"
        f"void run_{name}(char* v) {{ cudaMemcpyToSymbol({symbol}, v, 1); {name}<<<1, 1>>>(v, 0); }}\n"
    )


def record_of(object_file: Path) -> Json:
    record: Json = json.loads(Path(f"{object_file}.budget.json").read_text())
    return record


def fake_nvcc(folder: Path, script: str) -> Path:
    write(folder, {"nvcc": "#!/bin/sh\n" + script})
    (folder / "nvcc").chmod(0o755)
    return folder / "nvcc"


def module(report: Json, arch: str = "sm_80") -> Json:
    found: list[Json] = [entry for entry in report["modules"] if entry["arch"] == arch]
    assert len(found) == 1, [entry["id"] for entry in report["modules"]]
    return found[0]


def by_name(rows: list[Json]) -> dict[str, Json]:
    return {row["name"]: row for row in rows}


def sizes(bank: Json) -> list[tuple[str, int]]:
    return sorted((row["name"], row["bytes"]) for row in bank["symbols"])


def assert_adds_up(bank: Json) -> None:
    assert bank["unattributed"] == 0
    assert sum(row["bytes"] for row in bank["symbols"]) + bank["padding"] == bank["used"]


def resource_usage(binary: Path) -> list[Json]:
    """What cuobjdump says of each cubin: its arch, its banks, and each function's figures."""
    cubins: list[Json] = []
    arch = function = ""
    for line in run(CUOBJDUMP, "-res-usage", binary).ok().out.splitlines():
        figures = {key: value for key, value in re.findall(r"([A-Z]+(?:\[\d\])?):(\w+)", line)}
        if line.startswith("arch = "):
            arch = line.removeprefix("arch = ")
        elif line.startswith(" Function "):
            function = line.removeprefix(" Function ").removesuffix(":")
        elif "GLOBAL" in figures:
            cubins.append({"arch": arch, "common": figures, "functions": {}})
        elif "REG" in figures:
            cubins[-1]["functions"][function] = figures
    return cubins


def blocks(page: str, language: str) -> list[str]:
    """The examples on a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def shell(script: str, folder: Path) -> Result:
    """Runs an example of the manual, with CudaBudget and nvcc on the PATH."""
    env = {
        "PATH": f"{PREFIX}/bin:{NVCC.parent}:{os.environ['PATH']}",
        "CUDACXX": str(NVCC),
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    return run("bash", "-ec", script, cwd=folder, env=env)


def words_of(message: str) -> str:
    """Folders and the layout depend on where the project lies."""
    return " ".join(re.sub(r"\S*/", "", message).split())


def without_columns(message: str) -> str:
    return re.sub(r"(:\d+):\d+: ", r"\1: ", message)


def toolkit(version: str) -> Path:
    return TOOLS / f"cuda-{version}/bin/nvcc"


def cmake_of(version: str) -> Path:
    return TOOLS / f"cmake-{version}/bin/cmake"


HEAD = """\
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES {archs})
project(sample LANGUAGES {languages})
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_SEPARABLE_COMPILATION {rdc})
{find}
"""
FIRST_LINE = HEAD.count("\n") + 1


class Project:
    """A CMake project in a folder of its own."""

    # Finding the compilers takes most of a configure, and gives the same answer each time.
    detected: dict[tuple[str, ...], Path] = {}  # noqa: RUF012

    def __init__(
        self,
        folder: Path,
        generator: str = "Ninja",
        cmake: Path | str = "cmake",
        nvcc: Path = NVCC,
        shared: Path | None = None,
    ) -> None:
        self.source = folder / "source"
        self.binary = folder / "build"
        self.generator = generator
        self.cmake = cmake
        self.nvcc = nvcc
        self.shared = shared
        self.config = "Release" if "Multi" in generator else ""
        self.env: dict[str, str] = {}
        self.compiler_options: list[str] = []

    def define(
        self,
        lists: str,
        files: dict[str, str] | None = None,
        archs: str = "80",
        rdc: bool = True,
        find: bool = True,
        languages: str = "CXX CUDA",
    ) -> Project:
        head = HEAD.format(
            archs=archs,
            rdc="ON" if rdc else "OFF",
            find="find_package(CudaBudget REQUIRED)" if find else "",
            languages=languages,
        )
        text = head + textwrap.dedent(lists).lstrip("\n")
        write(self.source, {"main.cpp": "int main() {}\n", "CMakeLists.txt": text} | (files or {}))
        return self

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.source / name).read_text()
        assert old in text
        (self.source / name).write_text(text.replace(old, new))

    def configure(self, *options: str) -> Result:
        key = (str(self.cmake), str(self.nvcc), *self.compiler_options)
        fresh = not self.binary.exists()
        known = self.detected.get(key) if fresh and self.shared else None
        if known:
            shutil.copytree(known, self.binary / "CMakeFiles" / known.name)
            (self.binary / "CMakeCache.txt").write_text(
                "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n"
            )
        first = [
            *("-G", self.generator, f"-DCMAKE_PREFIX_PATH={PREFIX}"),
            *(f"-DCMAKE_CUDA_COMPILER={self.nvcc}", "-DCMAKE_BUILD_TYPE=Release"),
            *self.compiler_options,
        ]
        result = run(
            self.cmake,
            "-S",
            self.source,
            "-B",
            self.binary,
            *(first if fresh else []),
            *options,
            env=self.env,
        )
        found = list(self.binary.glob("CMakeFiles/*/CMakeCXXCompiler.cmake"))
        if self.shared and result.code == 0 and key not in self.detected and found:
            kept = self.shared / str(len(self.detected)) / found[0].parent.name
            self.detected[key] = shutil.copytree(found[0].parent, kept)
        return result

    def build(self, *options: str) -> Result:
        if not self.binary.exists():
            self.configure().ok()
        config = ["--config", self.config] if self.config else []
        return run(self.cmake, "--build", self.binary, *config, *options, env=self.env)

    def output(self, name: str) -> Path:
        return self.binary / self.config / name

    def report(self, target: str = "app") -> Json:
        path = self.binary / "cuda-budget" / self.config / f"{target}.json"
        data: Json = json.loads(path.read_text())
        return data

    def page_data(self) -> Json:
        page = (self.binary / "cuda-budget/index.html").read_text()
        found = re.search(r'<script[^>]* id="data"[^>]*>(.*?)</script>', page, re.DOTALL)
        assert found
        data: Json = json.loads(found[1])
        return data

    def times(self, pattern: str = "*.o") -> dict[Path, int]:
        return {
            path: path.stat().st_mtime_ns for path in self.binary.rglob(pattern) if path.is_file()
        }


def messages(result: Result) -> str:
    """A build's output less the build tool's own lines, whose file names would match any search."""
    lines = result.text.splitlines()
    own = ("[", "FAILED:", "ninja:", "make", "gmake")
    return "\n".join(
        line
        for before, line in zip(["", *lines], lines, strict=False)
        if not line.startswith(own) and not before.startswith("FAILED:")
    )
