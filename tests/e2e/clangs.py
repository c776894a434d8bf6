"""The releases of Clang that the tests use as a CUDA compiler, each with a toolkit that it knows."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import LAUNCHER, TOOLS, Json, Project, Result, resource_usage, run, write

# Clang takes a failure of ptxas for a crash, and would leave a bug report in the temporary folder.
QUIET = ("-Wno-unknown-cuda-version", "-fno-crash-diagnostics")


@dataclass(frozen=True)
class Clang:
    version: int
    cuda: str
    cmake: str  # One that can identify this Clang.
    flags: str = ""  # What CMake's builds need.

    def __str__(self) -> str:
        return f"clang{self.version}-cuda{self.cuda}"

    @property
    def toolkit(self) -> Path:
        return TOOLS / f"clang-cuda-{self.cuda}"

    def tool(self, name: str) -> Path:
        folders = f"{TOOLS}/clang-{self.version}/bin:{os.environ['PATH']}"
        found = shutil.which(f"{name}-{self.version}", path=folders)
        if not found or not self.toolkit.exists():
            pytest.skip(f"{name} of {self} is not installed; scripts/test installs it")
        return Path(found)

    @property
    def env(self) -> dict[str, str]:
        """Clang's own device link takes nvlink from the PATH."""
        return {"PATH": f"{self.toolkit}/bin:{os.environ['PATH']}"}

    def run(self, folder: Path, *arguments: object, recorded: bool = False) -> Result:
        launcher = [LAUNCHER] if recorded else []
        command = [self.tool("clang++"), f"--cuda-path={self.toolkit}", *QUIET]
        return run(*launcher, *command, *arguments, cwd=folder, env=self.env)

    def compile(
        self, folder: Path, files: dict[str, str], *flags: str, recorded: bool = False
    ) -> list[str]:
        """Writes the files, compiles the .cu ones, and returns the objects' names."""
        write(folder, files)
        stems = [name.removesuffix(".cu") for name in files if name.endswith(".cu")]
        for stem in stems:
            self.run(folder, *flags, "-c", f"{stem}.cu", "-o", f"{stem}.o", recorded=recorded).ok()
        return [f"{stem}.o" for stem in stems]

    def link(self, folder: Path, *arguments: object) -> Result:
        libraries = (f"-L{self.toolkit}/lib64", "-lcudart")
        return self.run(folder, "-Qunused-arguments", *arguments, *libraries)

    def use_in(self, project: Project) -> Project:
        project.nvcc = self.tool("clang++")
        project.env = self.env
        project.compiler_options = [
            f"-DCUDAToolkit_ROOT={self.toolkit}",
            f"-DCMAKE_CUDA_FLAGS={' '.join(QUIET)} {self.flags}",
        ]
        # The Clang of conda-forge brings a C library, with which the system's compiler cannot link.
        if project.nvcc.is_relative_to(TOOLS):
            project.compiler_options.insert(0, f"-DCMAKE_CXX_COMPILER={project.nvcc}")
        return project


CLANG_19 = Clang(19, "12.4", "3.25")
CLANG_22 = Clang(22, "13.0", "4.4")
# CMake's device link passes fatbinary an option that CUDA 13 has dropped, and needs the old driver.
CLANG_22_FOR_SEPARABLE = Clang(22, "12.4", "4.4", "--no-offload-new-driver")


def assert_equals_cuobjdump(report: Json, binary: Path) -> None:
    """The report has each module of the binary, with its bank and each kernel's figures."""

    def dumped(cubin: Json) -> object:
        kernels = {}
        for name, figures in cubin["functions"].items():
            if "CONSTANT[0]" in figures:
                # From sm_90 on, cuobjdump counts the 1,024 bytes that the driver reserves.
                shared = int(figures["SHARED"])
                shared -= 1024 if shared and int(cubin["arch"][3:].rstrip("a")) >= 90 else 0
                stack = None if figures["STACK"] == "UNKNOWN" else int(figures["STACK"])
                kernels[name] = (int(figures["REG"]), stack, shared)
        return cubin["arch"], int(cubin["common"].get("CONSTANT[3]", 0)), sorted(kernels.items())

    def reported(module: Json) -> object:
        kernels = {
            k["mangled"]: (k["registers"], k["stack"], k["shared"]) for k in module["kernels"]
        }
        return module["arch"], module["constant"]["used"], sorted(kernels.items())

    # cuobjdump also lists the inputs of a device link, which the binary keeps in another section.
    final = binary.with_name("final.fatbin")
    run("objcopy", f"--dump-section=.nv_fatbin={final}", binary, "/dev/null").ok()
    cubins = resource_usage(final)
    assert cubins
    assert sorted(map(str, map(reported, report["modules"]))) == sorted(
        map(str, map(dumped, cubins))
    )
