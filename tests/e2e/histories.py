"""Git histories of a small kernel, for the tests of `blame`."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass
from pathlib import Path

from harness import NVCC, run, write

KERNEL = """#include "config.h"
#include "helpers.h"
__global__ void shade(float* p, int n) {
  float s[CHANNELS * 12];
  for (int i = 0; i < CHANNELS * 12; ++i) s[i] = p[i * 256 + threadIdx.x];
#pragma unroll 1
  for (int r = 0; r < n; ++r)
    for (int i = 0; i < CHANNELS * 12; ++i) s[i] = s[i] * s[(i + 1) % (CHANNELS * 12)] + 1;
  for (int i = 0; i < CHANNELS * 12; ++i) p[i * 256 + threadIdx.x] = s[i];
}
"""
GAP = "\n" * 4


def config(channels: object = 3, name: str = "first", more: str = "") -> str:
    """The channels are defined on line 5."""
    return f'#define NAME "{name}"{GAP}#define CHANNELS {channels}{GAP}{more}'


def sources() -> dict[str, str]:
    return {"k.cu": KERNEL, "config.h": config(), "helpers.h": "// None yet.\n"}


def git(folder: Path, *arguments: object) -> str:
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    local = ("-c", "protocol.file.allow=always", "-c", "init.defaultBranch=main")
    return run("git", *identity, *local, *arguments, cwd=folder).ok().out.strip()


def commit(folder: Path, files: dict[str, str] | None = None, subject: str = "Edit") -> str:
    write(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "-m", subject)
    return git(folder, "rev-parse", "HEAD")


def plain_registers(folder: Path, *flags: str, source: str = "k.cu") -> int:
    command = (NVCC, "-arch=sm_80", "-cubin", "-Xptxas=-v", *flags, source, "-o", "/dev/null")
    found = re.search(r"Used (\d+) registers", run(*command, cwd=folder).ok().text)
    assert found
    return int(found[1])


@dataclass
class Planted:
    start: str
    commit: str | None
    places: set[str]


def random_history(folder: Path, seed: int) -> Planted:
    """Writes decoys, commits that do not compile, and one step that doubles the channels.

    The step is one line, or two that do nothing alone. It is left uncommitted at times.
    """
    chance = random.Random(seed)
    names = ["WIDE", "DEEP", "A", "B", "C", "D", "E"]
    chance.shuffle(names)
    values = dict.fromkeys(names, 0)
    in_pairs = chance.random() < 0.4
    helper = padding = 0
    spacing = "\n" * chance.choice([1, 1, 5])

    def files(is_broken: bool = False) -> dict[str, str]:
        defines = [f"#define {name} {values[name]}" for name in names]
        channels = "(3 + 3 * WIDE * DEEP)" if in_pairs else "(3 + 3 * WIDE)"
        return {
            "k.cu": KERNEL + f"int host() {{ return helper{helper}() + A + B; }}\n",
            "config.h": "// Settings.\n" * (padding + 1)
            + spacing.join([*defines, f"#define CHANNELS {channels}\n"]),
            "helpers.h": f"inline int helper{helper}() {{ return C + D; }}{GAP}"
            + ("not C++\n" if is_broken else "// Fine.\n"),
            "notes.txt": f"{chance.random()}\n",
        }

    start = commit(folder, files())
    length = chance.randint(3, 24)
    step = chance.randrange(length)
    is_committed = step < length - 1 or chance.random() < 0.5
    causes = ["WIDE", "DEEP"] if in_pairs else ["WIDE"]
    culprit = None
    for i in range(length):
        for name in chance.sample("ABCDE", chance.randint(i == step, 3)):
            values[name] += 1
        helper += chance.random() < 0.3
        padding += i != step and chance.random() < 0.2
        if i == step:
            values |= dict.fromkeys(causes, 1)
        write(folder, files(is_broken=i < length - 1 and chance.random() < 0.2))
        made = commit(folder) if is_committed or i < length - 1 else None
        culprit = made if i == step else culprit
    lines = (folder / "config.h").read_text().splitlines()
    places = {f"config.h:{lines.index(f'#define {name} 1') + 1}" for name in causes}
    return Planted(start, culprit, places)
