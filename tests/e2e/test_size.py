"""`cuda-budget size`, FATBIN and CODE. The oracles are readelf and cuobjdump."""

import json
import re
from pathlib import Path

import pytest

from harness import CUOBJDUMP, NVCC, Project, cli, messages, module, report_of, run, table, write
from schemas import validate
from sizes import BLUR, launcher_of, section_sizes, size_of, stored_by_name, stored_in

COLOURS = {f"{name}.cu": launcher_of(name, 200) for name in ("red", "green")} | {"blur.cuh": BLUR}


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory, detected_compilers: Path) -> Project:
    """A shared library with relocatable code, one of whose files comes from a static library."""
    project = Project(tmp_path_factory.mktemp("size"), shared=detected_compilers)
    project.define(
        """
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(filters STATIC lib/green.cu)
        target_include_directories(filters PRIVATE .)
        add_library(app SHARED red.cu)
        target_link_libraries(app PRIVATE filters)
        cuda_budget(app FATBIN 10M)
        """,
        {
            "blur.cuh": BLUR,
            "red.cu": launcher_of("red", 200) + "void green();\nvoid both() { green(); }\n",
            "lib/green.cu": launcher_of("green", 200) + launcher_of("blue", 50).split("\n")[1],
        },
        archs="80-real 100",
    )
    said = project.build().ok().text
    assert f"device code {stored_in(project.output('libapp.so')):,} of 10,485,760" in said
    return project


def test_every_input_gives_the_bytes_that_readelf_does(built: Project) -> None:
    library = built.output("libapp.so")
    red = built.binary / "CMakeFiles/app.dir/red.cu.o"
    for path, holder in {
        library: library,
        built.binary: library,
        built.binary / "cuda-budget/app.json": library,
        built.output("libfilters.a"): built.output("libfilters.a"),
        red: red,
        Path(f"{red}.budget.json"): red,
    }.items():
        assert size_of(path)["stored"] == stored_in(holder) > 0, path
    validate(built.report())
    validate(cli("size", library, "--format", "json").json())


def test_a_build_names_sources_libraries_and_copies(built: Project) -> None:
    size = size_of(built.binary)
    libraries = {row["name"]: row["library"] for row in size["by_file"]}
    assert (libraries["red.cu"], libraries["lib/green.cu"]) == ("app", "filters")
    assert (size["by_kernel"][0]["name"], size["by_kernel"][0]["count"]) == ("blur", 2)
    inputs = section_sizes(built.output("libapp.so"), "__nv_relfatbin")
    assert [stored_by_name(size["by_kind"])["link inputs"]] == inputs
    assert [(row["name"], row["files"]) for row in size["copies"]] == [
        ("blur<200>", ["red.cu", "lib/green.cu"])
    ]
    assert not any("relfatbin" in saving["change"] for saving in size["savings"])


def test_machine_code_is_the_text_that_cuobjdump_extracts(built: Project, tmp_path: Path) -> None:
    library = built.output("libapp.so")
    run(CUOBJDUMP, "-xelf", "all", library, cwd=tmp_path).ok()
    text = {
        arch: sorted(section_sizes(next(tmp_path.glob(f"*.{arch}.cubin")), r"\.text\.\S+"))
        for arch in ("sm_80", "sm_100")
    }
    for arch, sizes in text.items():
        assert sorted(kernel["code"] for kernel in module(built.report(), arch)["kernels"]) == sizes
        kinds = stored_by_name(size_of(library, "--archs", arch)["by_kind"])
        assert kinds["machine code"] == sum(sizes)
    largest = text["sm_80"][-1]
    cli("check", library, "--archs", "80", "--code", largest).ok()
    said = cli("check", library, "--archs", "80", "--code", largest - 1).failed().text
    assert "kernel 'blur<200>' is 1 byte over budget in machine code [CODE, sm_80]" in said


def test_fatbin_holds_to_the_byte_and_by_architecture(built: Project) -> None:
    library = built.output("libapp.so")
    stored = stored_in(library)
    for path in (library, built.binary / "cuda-budget/app.json"):
        cli("check", path, "--fatbin", stored).ok()
        assert (
            "1 byte over budget [FATBIN]"
            in cli("check", path, "--fatbin", stored - 1).failed().text
        )
    for_80 = size_of(library, "--archs", "80")["stored"]
    cli("check", library, "--archs", "80", "--fatbin", for_80).ok()
    assert (
        "[FATBIN, sm_80]"
        in cli("check", library, "--archs", "80", "--fatbin", for_80 - 1).failed().text
    )


def test_filters_and_names(built: Project) -> None:
    library = built.output("libapp.so")
    assert list(stored_by_name(size_of(library, "--archs", "compute_100")["by_arch"])) == [
        "compute_100"
    ]
    assert [row["name"] for row in size_of(library, "--kernels", "*<50>")["symbols"]] == [
        "blur<50>"
    ]
    assert "_Z4blurILi50EEvPKfPf" in cli("size", library, "--mangled").ok().out
    assert "blur<50>(float const*, float*)" in cli("size", library, "--full-names").ok().out
    unmatched = cli("size", library, "--archs", "75")
    assert (unmatched.code, 'matches "75"' in unmatched.err) == (2, True)


def test_a_failure_names_the_copies_and_later_leads_with_what_grew(project: Project) -> None:
    project.define(
        """
        add_executable(app main.cpp red.cu green.cu)
        cuda_budget(app FATBIN 20K)
        """,
        COLOURS,
        rdc=False,
    )
    said = messages(project.build().failed())
    assert "'blur<200>' is compiled into 2 files: red.cu, green.cu" in said
    assert "-compress-all" in said
    refused = size_of(project.binary)["stored"]  # The failure has removed the program.

    project.edit("CMakeLists.txt", "20K", "100K")
    project.build().ok()
    before = stored_in(project.output("app"))
    assert refused == before
    project.output("app").rename(project.binary / "old")
    grown = BLUR.replace("blur", "sharpen") + "void more() { sharpen<1500><<<1, 1>>>(0, 0); }\n"
    write(project.source, {"green.cu": COLOURS["green.cu"] + grown})
    said = messages(project.build().failed())
    assert re.search(r"app: 'sharpen' is new, with [\d,]+ bytes, and device code is", said), said

    project.edit("CMakeLists.txt", "100K", "1M")
    project.build().ok()
    growth = stored_in(project.output("app")) - before
    assert f"+{growth:,} since the last passing build" in said
    diff = cli("diff", project.binary / "old", project.output("app"), "--format", "json").json()
    validate(diff)
    assert diff["size"]["after"] - diff["size"]["before"] == growth
    files = [row for row in diff["size"]["rows"] if row["by"] == "file"]
    assert [(row["name"], row["after"] - row["before"]) for row in files] == [("green.cu", growth)]
    assert f"(+{growth:,})" in cli("diff", project.binary / "old", project.output("app")).ok().out


def test_a_baseline_guards_both_sizes(project: Project) -> None:
    project.define(
        """
        add_library(app STATIC red.cu)
        cuda_budget(app BASELINE size.json GUARD FATBIN CODE)
        """,
        COLOURS,
        rdc=False,
    )
    project.build("--target", "app_budget_accept").ok()
    validate(json.loads((project.source / "size.json").read_text()))
    before = stored_in(project.output("libapp.a"))
    project.edit("blur.cuh", "__sinf(sum)", "__sinf(__cosf(sum))")
    said = messages(project.build().failed())
    growth = stored_in(project.output("libapp.a")) - before
    assert re.search(
        rf"'blur' grew by .*, and device code is {growth:,} bytes over the baseline", said
    )
    assert re.search(r"kernel 'blur<200>' is .* over the baseline in machine code", said)


EMBEDDING = """
    .section .rodata
    .byte 1, 2, 3
    .globl packed
    packed: .incbin "k.fatbin"
    .byte 0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0
    .quad 64
    .fill 64, 1, 7
    .data
    .globl bare
    bare: .incbin "k.cubin"
    .section .note.GNU-stack,"",@progbits
    """


@pytest.fixture(scope="module")
def embedding(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """`image.s` holds an unaligned fatbin, then data that only starts like one, and a cubin."""
    folder = tmp_path_factory.mktemp("embedding")
    write(folder, {"k.cu": table("big", 40000), "own.cu": table("own", 100), "image.s": EMBEDDING})
    run(NVCC, "-arch=sm_80", "-fatbin", "k.cu", cwd=folder).ok()
    run(NVCC, "-arch=sm_90", "-cubin", "k.cu", cwd=folder).ok()
    return folder


def test_embedded_code_counts_and_shifts_no_name(embedding: Path) -> None:
    run(NVCC, "-arch=sm_80", "-Xcompiler=-fPIC", "-c", "own.cu", cwd=embedding).ok()
    for name, extra in (("plain", []), ("with", ["image.s"])):
        run("c++", "-shared", "-s", "own.o", *extra, "-o", f"{name}.so", cwd=embedding).ok()
    plain, both = embedding / "plain.so", embedding / "with.so"
    parts = [(entry["part"], entry["constant"]["used"]) for entry in report_of(both)["modules"]]
    assert parts[:1] == [(entry["part"], 100) for entry in report_of(plain)["modules"]]
    assert parts[1:] == [("embedded .rodata", 40000), ("embedded .data", 40000)]
    baseline = ["--baseline", embedding / "baseline.json"]
    cli("check", plain, *baseline, "--accept").ok()
    cli("check", both, *baseline).ok()
    assert stored_by_name(size_of(both)["by_section"]) == {
        ".nv_fatbin": stored_in(both),
        ".rodata": (embedding / "k.fatbin").stat().st_size,
        ".data": (embedding / "k.cubin").stat().st_size,
    }


def test_a_driver_api_program_is_budgeted(project: Project, embedding: Path) -> None:
    project.define(
        """
        add_executable(app main.cpp image.s)
        cuda_budget(app ARCHS 90 CMEM 1K)
        """,
        {"image.s": EMBEDDING.replace('"k.', f'"{embedding}/k.')},
        languages="CXX CUDA ASM",
    )
    project.shared = None  # The compilers that other tests found include no assembler.
    said = messages(project.build().failed())
    assert "constant memory of embedded bare is 38,976 bytes over budget [CMEM, sm_90]" in said


@pytest.mark.full
def test_a_link_that_device_code_puts_out_of_reach(project: Project, embedding: Path) -> None:
    """It writes 2 GiB twice."""
    copies = 2**31 // (embedding / "k.fatbin").stat().st_size + 1
    big = f'.section .nv_fatbin,"a"\n.rept {copies}\n.incbin "{embedding}/k.fatbin"\n.endr\n'
    project.define(
        """
        add_executable(app main.cpp big.s)
        cuda_budget(app)
        """,
        {"big.s": big, "main.cpp": "int counter;\nint main() { return counter; }\n"},
        languages="CXX CUDA ASM",
    )
    project.shared = None
    said = messages(project.build().failed())
    stored = stored_in(project.binary / "CMakeFiles/app.dir/big.s.o")
    assert f"out of reach, and holds {stored:,} bytes of device code" in said
    assert "-compress-all" in said
