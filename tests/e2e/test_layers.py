"""The lint that keeps the folders in order."""

import sys

import pytest

from harness import ROOT, run, write


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('#include "render/text.hpp"', "is not among what model/ may include"),
        ("#include <unistd.h>", "belongs in src/os/"),
        ("auto here = std::filesystem::current_path();", "differs on Windows"),
        ("#ifdef _WIN32", "differs on Windows"),
        ("thread_local std::string name;", "pass the value as an argument"),
        ("default:", "a switch has a default"),
        ("catch (const Error&) {}", "drops its error"),
    ],
)
def test_lint_refuses(tmp_path, line, complaint):
    lists = (ROOT / "src/CMakeLists.txt").read_text()
    write(tmp_path, {"src/CMakeLists.txt": lists, "src/model/a.cpp": line})
    assert complaint in run(sys.executable, ROOT / "scripts/lint-layers", tmp_path).failed().err


def test_lint_refuses_a_crowded_folder_and_a_dependency_that_is_not_used(tmp_path):
    lists = "add_layer(support)\nadd_layer(model USES support)\n"
    write(
        tmp_path, {"src/CMakeLists.txt": lists} | {f"src/model/unit{i}.cpp": "" for i in range(21)}
    )
    complaints = run(sys.executable, ROOT / "scripts/lint-layers", tmp_path).failed().err
    assert "src/model: 21 units are over 20" in complaints
    assert "model/ does not use support/" in complaints
