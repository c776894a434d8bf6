"""NVIDIA's own libraries: every kernel must agree with cuobjdump."""

import collections

import pytest

from harness import NVCC, TOOLS, report_of, resource_usage
from sizes import size_of, stored_by_name, stored_in


def library(name):
    places = [NVCC.resolve().parents[1], TOOLS / "vendor-libraries"]
    found = [
        path
        for place in places
        for path in place.glob(f"**/lib{name}.so.*")
        if not path.is_symlink()
    ]
    if not found:
        pytest.skip(f"lib{name} is not installed; scripts/test --full installs it")
    return found[0]


@pytest.mark.parametrize(
    "name",
    [
        "curand",
        *(pytest.param(n, marks=pytest.mark.full) for n in ("cusparse", "cublasLt", "nccl")),
    ],
)
def test_agrees_with_cuobjdump(name):
    path = library(name)
    ours = collections.Counter()
    kernels = set()
    for entry in report_of(path)["modules"]:
        # cuobjdump does not see embedded code.
        if entry["code"] != "machine" or entry["part"].startswith("embedded "):
            continue
        reserved = (
            1024 if int(entry["arch"][3:].rstrip("af")) >= 90 and entry["kind"] != "unlinked" else 0
        )
        for kernel in entry["kernels"]:
            kernels.add(kernel["mangled"])
            shared = kernel["shared"] + reserved if kernel["shared"] else 0
            # cuobjdump knows no stack before a link, and prints 0 for some recursion.
            stack = None if entry["kind"] == "unlinked" else kernel["stack"]
            ours[
                entry["arch"],
                kernel["mangled"],
                kernel["registers"],
                stack,
                shared,
                kernel["literals"],
                entry["constant"]["used"],
            ] += 1
    unknown_stacks = {(arch, mangled) for arch, mangled, _, stack, *_ in ours if stack is None}

    theirs = collections.Counter()
    for cubin in resource_usage(path):
        for mangled, figures in cubin["functions"].items():
            if mangled not in kernels and "CONSTANT[0]" not in figures:
                continue  # A device function.
            shared = int(figures["SHARED"])
            if shared == 1024 and int(cubin["arch"][3:].rstrip("af")) >= 90:
                shared = 0  # Only the reserved bytes.
            stack = None if (cubin["arch"], mangled) in unknown_stacks else int(figures["STACK"])
            bank = int(cubin["common"].get("CONSTANT[3]", 0))
            theirs[
                cubin["arch"],
                mangled,
                int(figures["REG"]),
                stack,
                shared,
                int(figures.get("CONSTANT[2]", 0)),
                bank,
            ] += 1
    print(f"lib{name}: {theirs.total()} kernels, {len(unknown_stacks)} without a stack figure")
    assert theirs.total() > 100
    assert (list(ours - theirs)[:3], list(theirs - ours)[:3]) == ([], [])


@pytest.mark.parametrize(
    "name",
    ["curand", *(pytest.param(n, marks=pytest.mark.full) for n in ("cusparse", "cufft", "nccl"))],
)
def test_sizes_agree_with_readelf(name: str) -> None:
    path = library(name)
    sections = stored_by_name(size_of(path)["by_section"])
    usual = sum(sections.get(key, 0) for key in (".nv_fatbin", "__nv_relfatbin", "(padding)"))
    assert usual == stored_in(path)


@pytest.mark.full
@pytest.mark.parametrize("name", ["cufft", "cusparse", "cublasLt"])
def test_hidden_containers_are_found(name: str) -> None:
    """Each container's header takes 16 bytes, and a plain search for its first 8 counts them."""
    path = library(name)
    headers = stored_by_name(size_of(path)["by_arch"])["(fatbin headers)"]
    assert headers // 16 == path.read_bytes().count(bytes.fromhex("50ed55ba01001000"))
