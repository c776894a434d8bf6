"""Editors find the place of each message, and nothing else in the output."""

import os
import pty
import re
import termios

import pytest

from harness import CLI, FIRST_LINE, ROOT, Project, messages, table

# The pattern of the `$gcc` problem matcher, from VS Code's C/C++ extension.
VS_CODE = re.compile(r"^(.*?):(\d+):(\d*):?\s+(?:fatal\s+)?(warning|error):\s+(.*)$")
# The forms in Vim's default 'errorformat' that have no fixed words, in Vim's order.
VIM = [
    re.compile(pattern)
    for pattern in (
        r"^(.+?):(\d+):(\d+):(.+)$",
        r"^(.+?)\((\d+)\)():(.+)$",
        r"^(.+?):(\d+)():(.+)$",
        r"^(.+?)\|(\d+)()\| (.+)$",
    )
]


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    """A kernel and a bank are over budget, in a folder with a space and in files as Windows saves them."""
    project = Project(tmp_path_factory.mktemp("editors") / "my work")
    lists = "add_executable(app main.cpp k.cu gain.cu)\ncuda_budget(app REGS 64 CMEM 1K)\n"
    files = {"k.cu": (ROOT / "tests/kernels/carry.cu").read_text()}
    project.define(lists, files, rdc=False)
    text = "\t" + table("gain", 2000)
    (project.source / "gain.cu").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return project, messages(project.build().failed())


def text_from(file, line, column):
    with open(file, encoding="utf-8-sig") as source:
        return source.read().splitlines()[int(line) - 1][int(column) - 1 :]


def test_vs_code_lands_on_the_name_of_the_kernel_and_of_the_symbol(failed):
    _, said = failed
    found = [match for line in said.splitlines() if (match := VS_CODE.match(line))]
    names = sorted(re.split(r"\W", text_from(*match.groups()[:3]))[0] for match in found)
    assert names == ["carry", "gain"]
    assert "    1 | __constant__ char gain[2000];\n      |                   ^~~~\n" in said


def test_vim_finds_every_note_and_takes_no_other_line_for_one(failed):
    project, said = failed
    places = []
    for line in said.splitlines():
        match = next(filter(None, (pattern.match(line) for pattern in VIM)), None)
        assert bool(match) == bool(re.search(r"\d: (error|note): ", line)), line
        if match:
            assert text_from(match[1], match[2], match[3] or 1)
            places.append((match[1], int(match[2])))
    assert (str(project.source / "CMakeLists.txt"), FIRST_LINE + 1) in places


def test_tables_fit_a_narrow_terminal(failed):
    project, _ = failed
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(1, (24, 70))
        report = project.binary / "cuda-budget/app.json"
        os.execve(CLI, [CLI, "report", report], {"NO_COLOR": "1"})
    lines = []
    with open(terminal, encoding="utf-8") as output, pytest.raises(OSError):
        lines.extend(line.rstrip() for line in output)  # The end of a terminal reads as an error.
    os.waitpid(child, 0)
    first = next(i for i, line in enumerate(lines) if line.startswith("  registers"))
    rows = lines[first : lines.index("", first)]
    assert len(rows) > 3
    assert max(map(len, rows)) <= 70
