"""COFF, bigobj, .lib, EXE and DLL as inputs on this system. test_wine.py reads them on Windows."""

import pytest

from harness import cli, module, report_of, resource_usage
from twins import BINARIES, CONTAINERS, comparable, make_twins

WINDOWS = BINARIES / "windows"


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_reads_as_its_elf_twin(tmp_path, name):
    windows, elf = make_twins(name, tmp_path)
    for command in (["report"], ["size"], ["check", "--cmem", "16"]):
        assert comparable(cli, *command, file=windows) == comparable(cli, *command, file=elf)
    assert comparable(cli, "check", "--cmem", "16", file=windows)["status"] == 1


def test_a_dll_has_the_figures_that_cuobjdump_sees_in_its_twin(tmp_path):
    windows, elf = make_twins("linked.dll", tmp_path)
    modules = report_of(windows)["modules"]
    # The twin also holds the inputs of its link, which no driver loads.
    cubins = resource_usage(BINARIES / "whole.o") + resource_usage(BINARIES / "link.o")
    assert {k["mangled"]: k["registers"] for m in modules for k in m["kernels"]} == {
        name: int(figures["REG"])
        for cubin in cubins
        for name, figures in cubin["functions"].items()
        if "CONSTANT[0]" in figures
    }
    assert sorted(m["constant"]["used"] for m in modules) == [3 * 8 + 50 * 4, 1000]
    assert "No change" in cli("diff", elf, windows).ok().out


def test_a_link_of_windows_objects_is_not_left_to_an_nvlink_that_ignores_them():
    report = report_of("--link", WINDOWS / "caller.obj", WINDOWS / "parts.lib")
    assert module(report)["constant"]["used"] == 3 * 8 + 50 * 4
    assert "modelled" in str(report["warnings"])


def test_objects_and_their_device_link_are_one_module():
    files = [WINDOWS / f"{name}.obj" for name in ("caller", "callee", "link")]
    assert module(report_of(*files))["kind"] == "rdc"


def test_an_import_library_does_not_pass_for_its_dll():
    assert (
        "no device code seen" in cli("check", WINDOWS / "linked.lib", "--cmem", "1K").failed().out
    )


@pytest.mark.parametrize("name", ["whole.obj", "parts.lib", "linked.dll"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes((WINDOWS / name).read_bytes()[:1500])
    result = cli("check", tmp_path / name, "--cmem", "64K")
    assert result.code == 2
    assert f"{name}: truncated or damaged" in result.err
