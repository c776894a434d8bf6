"""The Windows files of tests/binaries/windows, each beside an ELF file with the same device code."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, Json, Result, run

BINARIES = ROOT / "tests/binaries"
BY_LAUNCH = ("LAUNCH_ERRORS", "OCCUPANCY")
CONTAINERS = ["whole.obj", "whole-big.obj", "caller.obj", "parts.lib", "whole.exe", "linked.dll"]
CONTAINERS += ["embedded.dll"]

Program = Callable[..., Result]


def make_twins(name: str, folder: Path) -> tuple[Path, Path]:
    """Returns the Windows file and its twin. They have one name, so that their reports can be equal."""
    windows, elf = folder / "windows" / name, folder / "elf" / name
    for file in (windows, elf):
        file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(BINARIES / "windows" / name, windows)
    shared = ["c++", "-shared", "-o", elf]
    if name == "whole.exe":
        run(*shared, "whole.o", cwd=BINARIES).ok()
    elif name == "linked.dll":
        # A DLL has no symbols, so nothing there names the source of a whole program.
        nameless = folder / "nameless.o"
        run("objcopy", "--redefine-sym=fatbinData=data", BINARIES / "whole.o", nameless).ok()
        run(*shared, nameless, "caller.o", "callee.o", "link.o", cwd=BINARIES).ok()
    elif name == "embedded.dll":
        source = folder / "embedded.s"
        source.write_text(
            '.section .rdata,"a"\n.incbin "zstd.fatbin"\n.section .note.GNU-stack,"",@progbits\n'
        )
        run(*shared, "-s", source, cwd=BINARIES).ok()
    else:
        twin = {"whole-big.obj": "whole.o", "parts.lib": "libparts.a"}.get(name, name[:-2])
        shutil.copy(BINARIES / twin, elf)
    return windows, elf


def comparable(program: Program, *arguments: object, file: Path) -> Json:
    """Runs a command on the file, and takes out what is bound to differ between its containers."""
    result = program(*arguments, file.name, "--format", "json", cwd=file.parent)
    assert result.code in (0, 1), result.text
    report: Json = json.loads(result.out.replace("callee.obj", "callee.o"))
    report.pop("roots", None)
    report.pop("launches", None)  # Only the host code of ELF files is read.
    for module in report.get("modules", []):
        module["gauges"] = [g for g in module["gauges"] if g["resource"] not in BY_LAUNCH]
        for kernel in module["kernels"]:
            for field in ("launch_errors", "launches", "occupancy"):
                kernel.pop(field, None)
        module.pop("occupancy_curves", None)
    report.get("size", {}).pop("file_bytes", None)
    return report | {"status": result.code}
