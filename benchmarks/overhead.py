"""What CudaBudget costs, beside its peers in the same run. scripts/benchmark runs this."""

import os
import shutil
import sys
from pathlib import Path

from harness import CLI, CUOBJDUMP, LAUNCHER, NVCC, ROOT, TOOLS, Project
from timing import Command, Cost, compare, run_once
from workloads import (
    excluded_targets,
    large_link,
    many_targets,
    nvlink_command,
    replayed_compile,
    warned_targets,
)

WORK = ROOT / "build/benchmark"


def row(work: str, peer: object, ours: object, result: str) -> None:
    print(f"| {work} | {peer} | {ours} | {result} |", flush=True)


def ratios(ours: Cost, peer: Cost) -> str:
    return f"{ours.seconds / peer.seconds:.2f} of the time, {ours.mebibytes / peer.mebibytes:.2f} of the memory"


def launcher() -> None:
    folder = WORK / "compile"
    replay = replayed_compile(folder)
    (real,) = compare([[NVCC, *replay[1:-1], "again.o"]], folder, 3)
    commands: dict[str, Command] = {
        f"A compile of {real.seconds:.1f} s, replayed": replay,
        "A command passed through": ["/bin/true", "-c", "k.cpp"],
    }
    for work, command in commands.items():
        bare, ours = (
            cost.seconds * 1000 for cost in compare([command, [LAUNCHER, *command]], folder, 300)
        )
        row(work, f"bare: {bare:.2f} ms", f"{ours:.2f} ms", f"{ours - bare:.2f} ms added")


def check_command(project: Project) -> Command:
    """All that follows the link: measure, judge, compare with the last pass, and write the report."""
    state = project.binary / "CMakeFiles/cuda-budget/single-config"
    return ["sh", "-c", 'rm -f "$1/app.receipt"; exec "$0" gate check "$1/app.plan"', CLI, state]


def summary_command(project: Project) -> Command:
    state = project.binary / "CMakeFiles/cuda-budget/single-config"
    return ["sh", "-c", 'rm -f "$1/summary.done"; exec "$0" gate finish "$1"', CLI, state]


def links() -> None:
    large, inputs = large_link(WORK, 300, 34)
    fewer_objects, _ = large_link(WORK, 30, 34)
    fewer_kernels, _ = large_link(WORK, 30, 340)
    commands = [
        nvlink_command(inputs),
        *map(check_command, (large, fewer_objects, fewer_kernels)),
        summary_command(large),
    ]
    nvlink, ours, small, dense, page = compare(commands, WORK, 9)
    row(
        "Check and report 300 objects, 10,200 kernels",
        f"nvlink: {nvlink}",
        ours,
        ratios(ours, nvlink),
    )
    row("Its `index.html`", f"nvlink: {nvlink}", page, ratios(page, nvlink))
    row("Ten times the objects", f"30 objects: {small}", ours, ratios(ours, small))
    row("Ten times the kernels", f"1,020 kernels: {small}", dense, ratios(dense, small))


def library() -> None:
    path = next(TOOLS.glob("vendor-libraries/**/libcusparse.so.*.*"))
    commands: list[Command] = [
        [CUOBJDUMP, "-res-usage", path],
        [CLI, "report", path],
        [CLI, "report", path, "--format", "json"],
        [CLI, "size", path],
    ]
    peer, text, stored, size = compare(commands, WORK, 9)
    row(f"`report {path.name}`", f"cuobjdump: {peer}", text, ratios(text, peer))
    row(
        "The same as JSON",
        f"cuobjdump: {peer}",
        stored,
        ratios(stored, peer),
    )
    row(f"`size {path.name}`", f"`report`: {text}", size, ratios(size, text))


def targets() -> None:
    few, many = many_targets(WORK, 30), many_targets(WORK, 300)
    small, large = compare([summary_command(few), summary_command(many)], WORK, 9)
    row("Ten times the targets: `index.html`", f"30 targets: {small}", large, ratios(large, small))
    configures: list[Command] = [
        ["cmake", project.binary, f"-DBARE={bare}"]
        for project in (few, many)
        for bare in ("ON", "OFF")
    ]
    few_bare, small, many_bare, large = compare(configures, WORK, 15)
    row("Ten times the targets: configure", f"30 targets: {small}", large, ratios(large, small))
    row("Configure, 30 targets", f"without: {few_bare}", small, ratios(small, few_bare))
    row("Configure, 300 targets", f"without: {many_bare}", large, ratios(large, many_bare))
    never_budgeted = many_targets(WORK, 300, bare=True)
    bare, again = compare([["cmake", never_budgeted.binary], ["cmake", many.binary]], WORK, 15)
    row("The same, with nothing changed", f"without: {bare}", again, ratios(again, bare))
    excluded: list[Command] = [["cmake", excluded_targets(WORK, n).binary] for n in (30, 300)]
    small, large = compare(excluded, WORK, 5)
    row(
        "Ten times the excluded targets with baselines: configure",
        f"30 targets: {small}",
        large,
        ratios(large, small),
    )


def warnings() -> None:
    """Each target is checked by a run of its own, as its link would do, and finds no earlier report."""
    script = """rm -f "$1"/*.receipt cuda-budget/*.json; "$0" gate configured "$1/.."
        for plan in "$1"/*.plan; do "$0" gate check "$plan" || exit; done"""
    commands: list[Command] = [
        ["sh", "-c", f'cd "$2"; {script}', CLI, "CMakeFiles/cuda-budget/single-config", built]
        for built in (warned_targets(WORK, count).binary for count in (30, 300))
    ]
    small, large = compare(commands, WORK, 3)
    row(
        "Ten times the targets, each with a warning",
        f"30 targets: {small}",
        large,
        ratios(large, small),
    )


def explaining() -> None:
    folder = WORK / "explaining"
    folder.mkdir(exist_ok=True)
    compile_kernel: Command = [NVCC, "-arch=sm_80", "-c", ROOT / "tests/kernels/carry.cu", "-o"]
    run_once([LAUNCHER, *compile_kernel, "k.o"], folder)
    check = 'XDG_CACHE_HOME="$PWD/$1" "$0" check k.o --regs 64 | grep -q tried'
    commands: list[Command] = [
        [*compile_kernel, "again.o"],
        ["sh", "-c", f"rm -rf cold; {check}", CLI, "cold"],
        ["sh", "-c", check, CLI, "warm"],
    ]
    peer, first, second = compare(commands, folder, 5)
    row(
        "Find the lines of a kernel's registers and try a fix",
        f"its compile: {peer}",
        first,
        ratios(first, peer),
    )
    row("The same, a second time", f"its compile: {peer}", second, ratios(second, peer))


def jit() -> None:
    """cuxray is the one other tool that reads a Triton cache. Its figures come with more analysis."""
    folder = WORK / "jit"
    folder.mkdir(exist_ok=True)
    triton = TOOLS / "triton"
    settings = [f"PATH={triton}/bin:{os.environ['PATH']}", f"CONDA_PREFIX={triton}"]
    run_once(["env", *settings, "python", ROOT / "tests/kernels/jit.py"], folder)
    if not shutil.which("cuxray"):
        print(
            "cuxray is not on the PATH, so the rows of the Triton cache are left out.",
            file=sys.stderr,
        )
        return
    cuxray = ["env", "CUXRAY_NO_FETCH=1", f"CUXRAY_TOOLCHAIN={triton}/bin", "cuxray"]
    with_lines = 'rm -rf cold; XDG_CACHE_HOME="$PWD/cold" "$0" why "matmul*" cache --lines --top 0'
    commands: list[Command] = [
        [*cuxray, "ls", "cache", "--no-cache"],
        [CLI, "report", "cache"],
        [*cuxray, "triton", "cache", "--no-cache"],
        ["env", *settings, "sh", "-c", with_lines, CLI],
    ]
    listed, ours, analysed, lined = compare(commands, folder, 3)
    row(
        "`report` on a Triton cache of five variants",
        f"`cuxray ls`: {listed}",
        ours,
        ratios(ours, listed),
    )
    row("`why --lines` on all five", f"`cuxray triton`: {analysed}", lined, ratios(lined, analysed))


def main(wanted: list[str]) -> None:
    Path(WORK).mkdir(parents=True, exist_ok=True)
    print("| Work | Peer | CudaBudget | Result |\n|---|---|---|---|")
    for part in (launcher, links, library, targets, warnings, explaining, jit):
        if not wanted or part.__name__ in wanted:
            part()


if __name__ == "__main__":
    main(sys.argv[1:])
