"""Compiles and links that the toolchain refuses. Each test follows the advice, and then builds."""

import re
import shutil
from dataclasses import dataclass, field

import pytest

from clangs import CLANG_19
from harness import (
    LAUNCHER,
    NVCC,
    ROOT,
    cli,
    compile_files,
    messages,
    run,
    toolkit,
    without_columns,
    write,
)

USE = """
    #include "f.cuh"
    __global__ void k(int* p) {
      *p = scale(*p);
    }
    void run(int* p) { k<<<1, 1>>>(p); }
    """
DECLARED = {"use.cu": USE, "f.cuh": "__device__ int scale(int);\n"}
SCALE = "__device__ int scale(int x) { return 2 * x; }\n"
APP = "add_executable(app main.cpp use.cu f.cu)\n"
LIBRARY = "add_library(f STATIC f.cu)\nadd_executable(app main.cpp use.cu)\n"
LINKED = LIBRARY + "target_link_libraries(app PRIVATE f)\n"
LINE_OF_CMAKE = r"(?m)^ *((?:set_target_properties|set_property|target_\w+|find_package)\(.*\))$"
REDUCE = '__global__ void k(int* p) {\n  asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(*p));\n}\n'
FENCE = '__global__ void k() {\n  asm volatile("wgmma.fence.sync.aligned;");\n}\n'
TEMPLATE_KERNEL = {
    "use.cu": "template <class T> __global__ void fill(T*);\nvoid run(int* p) { fill<<<1, 1>>>(p); }\n",
    "f.cu": "template <class T> __global__ void fill(T* p) { *p = 1; }\ntemplate __global__ void fill(int*);\n",
}


@dataclass
class Trouble:
    lists: str
    files: dict[str, str]
    says: list[str]
    # With no edit, the lines of CMake that the message gives are added to the project.
    edit: tuple[str, str, str] | None = None
    options: dict[str, object] = field(default_factory=dict)


def undefined(lists, definition, says, edit=None, **options):
    says = ["use.cu:3: error", "'scale(int)'", *says]
    return Trouble(lists, DECLARED | {"f.cu": definition}, says, edit, options)


def of_one_file(source, says, edit, archs):
    lists = "add_executable(app main.cpp k.cu)\n"
    return Trouble(lists, {"k.cu": source}, says, edit, {"archs": archs, "rdc": False})


TROUBLES = {
    "shared-library": undefined(
        LINKED.replace("STATIC", "SHARED"),
        SCALE,
        ["f.cu:1: note", "add_library(f STATIC", "the device link for sm_80 succeeds"],
        ("CMakeLists.txt", "SHARED", "STATIC"),
    ),
    "no-rdc": undefined(
        LINKED + "set_target_properties(f PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)\n",
        SCALE,
        ["f.cu is compiled without -rdc"],
    ),
    "not-linked": undefined(
        LIBRARY.replace("STATIC", "STATIC EXCLUDE_FROM_ALL"), SCALE, ["app does not link f"]
    ),
    "no-target": undefined("add_executable(app main.cpp use.cu)\n", SCALE, ["no target compiles"]),
    "other-architecture": undefined(
        LINKED + "set_target_properties(f PROPERTIES CUDA_ARCHITECTURES 90-real)\n",
        SCALE,
        ["none for sm_80"],
    ),
    "conditional": undefined(
        APP,
        f"#if __CUDA_ARCH__ >= 900\n{SCALE}#endif\n",
        ["but not for sm_80"],
        ("f.cu", "900", "800"),
        archs="80;90",
    ),
    "host-only": undefined(
        APP,
        SCALE.replace("__device__ ", ""),
        ["f.cu:1: note: this definition is for the host alone"],
        ("f.cu", "int scale", "__host__ __device__ int scale"),
    ),
    "static": undefined(APP, "static " + SCALE, ["Remove 'static'"], ("f.cu", "static ", "")),
    "signature": undefined(
        APP,
        SCALE.replace("int x", "long x"),
        ["another signature: 'scale(long)'"],
        ("f.cu", "long", "int"),
    ),
    "unresolved-extern": undefined(APP, SCALE, ["use.cu is compiled without -rdc"], rdc=False),
    "lto": undefined(
        "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\n" + LIBRARY, SCALE, ["app does not link f"]
    ),
    "nowhere": undefined(
        APP,
        "namespace other { __device__ int scale(int x) { return x; } }\n",
        ["f.cuh:1: note: it is declared here", "the cause is not known"],
        ("f.cu", "namespace other", 'extern "C++"'),
    ),
    "template": Trouble(
        APP,
        {
            "use.cu": USE,
            "f.cuh": "template <class T> __device__ T scale(T);\n",
            "f.cu": "template <class T> __device__ T scale(T x) { return 2 * x; }\n//\n",
        },
        ["never instantiated", "template __device__ int scale<int>(int);"],
        ("f.cu", "//", "template __device__ int scale<int>(int);"),
    ),
    "operator-and-inline-namespace": Trouble(
        LIBRARY.replace("STATIC", "STATIC EXCLUDE_FROM_ALL"),
        {
            "use.cu": USE.replace("scale(*p)", "-geo::Vec{}"),
            "f.cuh": "namespace geo { inline namespace v1 { struct Vec { __device__ int operator-(); }; } }\n",
            "f.cu": '#include "f.cuh"\nusing namespace geo;\n__device__ int Vec::operator-() { return 1; }\n',
        },
        ["use.cu:3: error", "f.cu:3: note", "app does not link f"],
    ),
    "function-in-header": Trouble(
        APP,
        {"use.cu": USE, "f.cuh": "#pragma once\n" + SCALE, "f.cu": '#include "f.cuh"\n'},
        ["f.cuh:2: error", "use.cu of the target app", "f.cu of", "tried: with inline"],
        ("f.cuh", "__device__", "inline __device__"),
    ),
    "two-definitions": Trouble(
        APP,
        {"use.cu": USE, "f.cuh": SCALE, "f.cu": "\n" + "//\n" + SCALE},
        ["f.cuh:1: error", "f.cu:2: note", "make each static"],
        ("f.cu", "__device__", "static __device__"),
    ),
    "size": Trouble(
        APP,
        {
            "use.cu": "extern __device__ int v[8];\n__global__ void k(int* p) { *p = v[*p]; }\n",
            "f.cu": "//\n__device__ int v[4];\n",
        },
        [
            "the size of 'v'",
            "f.cu:2: note",
            "defines it with 16 bytes",
            "use.cu:1: note",
            "32 bytes",
        ],
        ("f.cu", "[4]", "[8]"),
    ),
    "prototype": Trouble(
        APP,
        {
            "use.cu": USE,
            "f.cuh": 'extern "C" __device__ int scale(int);\n',
            "f.cu": 'extern "C" __device__ double scale(double x) { return x; }\n',
        },
        ["the prototype of 'scale'", "f.cuh:1: note", "f.cu:1: note"],
        ("f.cu", "double", "int"),
    ),
    "no-device-link": Trouble(
        "add_library(f STATIC f.cu)\nadd_executable(app main.cpp)\nadd_dependencies(app f)\n"
        "target_link_libraries(app PRIVATE $<TARGET_FILE:f>)\n",
        {
            "f.cu": "__global__ void k() {}\nvoid run() { k<<<1, 1>>>(); }\n",
            "main.cpp": "void run();\nint main() { run(); }\n",
        },
        ["CUDA_RESOLVE_DEVICE_SYMBOLS ON", "lacks libcudart"],
    ),
    "hidden-template": Trouble(
        APP, TEMPLATE_KERNEL, ["f.cu:1: error", "'fill<int>(int*)'"], options={"rdc": False}
    ),
    "hidden-in-library": Trouble(
        LINKED.replace("STATIC", "SHARED"),
        TEMPLATE_KERNEL,
        ["'fill<int>(int*)'", "libf.so has it"],
        options={"rdc": False},
    ),
    "too-old": of_one_file(
        REDUCE,
        ["k.cu:2: error", "Drop 75 from", "__CUDA_ARCH__ >= 800"],
        ("CMakeLists.txt", "75-real;", ""),
        "75-real;80-real",
    ),
    "suffix": of_one_file(
        FENCE,
        ["k.cu:2: error", "Put 90a in place of 90", "compiles for sm_90a"],
        ("CMakeLists.txt", "90-real", "90a-real"),
        "90-real",
    ),
    "too-new": of_one_file(
        FENCE,
        ["k.cu:2: error", "Drop 120 from"],
        ("CMakeLists.txt", ";120-real", ""),
        "90a-real;120-real",
    ),
    "bad-assembly": of_one_file(
        REDUCE.replace("redux", "reducks"),
        ["k.cu:2: error", "reducks"],
        ("k.cu", "reducks", "redux"),
        "80-real",
    ),
    "unknown-architecture": Trouble(
        "add_executable(app main.cpp k.cu)\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES 60)\n",
        {"k.cu": "__global__ void k() {}\n"},
        ["cannot compile for sm_60", "It knows 75, 80", "an earlier toolkit"],
        ("CMakeLists.txt", "60", "75"),
    ),
}
IN_CI = ("no-rdc", "not-linked", "template", "size", "hidden-template", "suffix")


def set_up(new_project, trouble, budget):
    lists = trouble.lists + ("cuda_budget(app)\n" if budget else "")
    return new_project(cuda="13.0").define(lists, trouble.files, find=budget, **trouble.options)


def lacks(said, wanted):
    return [text for text in wanted if text not in without_columns(said)]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.full] * (name not in IN_CI)) for name in TROUBLES],
)
def test_the_advice_of_a_failing_build_mends_it(new_project, name):
    trouble = TROUBLES[name]
    project = set_up(new_project, trouble, budget=True)
    said = messages(project.build().failed())
    assert lacks(said, trouble.says) == [], said
    shown = cli("report", project.binary)
    assert (shown.code, lacks(shown.out, trouble.says)) == (1, []), shown.text
    if trouble.edit:
        project.edit(*trouble.edit)
    else:
        advice = "\n".join(re.findall(LINE_OF_CMAKE, said))
        project.edit("CMakeLists.txt", "cuda_budget(app)", advice + "\ncuda_budget(app)")
    project.build().ok()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.full] * (name not in ("no-device-link", "too-old")))
        for name in TROUBLES
    ],
)
def test_a_build_that_never_used_the_package(new_project, name):
    project = set_up(new_project, TROUBLES[name], budget=False)
    project.build().failed()
    before = project.times("*")
    shown = cli("report", project.binary)
    assert (shown.code, lacks(shown.out, TROUBLES[name].says)) == (1, []), shown.text
    assert project.times("*") == before


@pytest.mark.parametrize(
    ("main", "error"),
    [
        ("int main() { return missing; }\n", "was not declared"),
        ("void absent();\nint main() { absent(); }\n", "undefined reference to `absent()'"),
    ],
)
def test_any_other_failure_is_shown_in_the_toolchains_words(project, main, error):
    project.define("add_executable(app main.cpp)", {"main.cpp": main}, find=False)
    project.build().failed()
    shown = cli("report", project.binary)
    assert (shown.code, error in shown.out) == (1, True), shown.text
    forbidden = cli("report", project.binary, env={"CUDA_BUDGET_PROBE": "OFF"})
    assert (forbidden.code, error in forbidden.out) == (1, False), forbidden.text


def test_a_mistake_in_the_source_is_printed_once_and_kept(project):
    lists = "add_executable(app main.cpp k.cu)\ncuda_budget(app)"
    project.define(lists, {"k.cu": "__global__ void k() { missing(); }\n"})
    assert messages(project.build().failed()).count('"missing" is undefined') == 1
    assert '"missing" is undefined' in cli("report", project.binary).failed().out


def test_objects_of_a_later_toolkit(tmp_path, needs):
    (made,) = compile_files(tmp_path, {"f.cu": SCALE}, "-arch=sm_80", "-dc", nvcc=toolkit("13.0"))
    link = ("-arch=sm_80", "-dlink", made, "-o", "link.o")
    said = run(LAUNCHER, needs(toolkit("12.0")), *link, cwd=tmp_path).failed().err
    assert "that of CUDA 12.0, and takes code from CUDA 13.0" in said
    run(LAUNCHER, toolkit("13.0"), *link, cwd=tmp_path).ok()


@pytest.mark.full
def test_the_bound_that_leaves_enough_registers_compiles(new_project):
    project = new_project(cuda="13.0")
    shutil.copytree(ROOT / "tests/cases/error-too-few-registers", project.source)
    bound = re.search(r"__launch_bounds__\((\d+), 1\) leaves", messages(project.build().failed()))
    project.edit("product.cu", "512", bound[1])
    project.build().ok()


@pytest.mark.full
def test_two_device_links_of_one_file(tmp_path):
    compile_files(tmp_path, {"f.cu": SCALE + "int main() {}\n"}, "-arch=sm_80", "-dc")
    for name in ("one.o", "two.o"):
        run(NVCC, "-arch=sm_80", "-dlink", "f.o", "-o", name, cwd=tmp_path).ok()
    link = (LAUNCHER, NVCC, "-arch=sm_80", "-nodlink", "-o", "app", "f.o", "one.o")
    assert "two device links have taken" in run(*link, "two.o", cwd=tmp_path).failed().err
    run(*link, cwd=tmp_path).ok()


def test_clangs_forms(tmp_path):
    builtin = "__global__ void k(int* p) { *p = __nvvm_redux_sync_add(*p, -1); }\n"
    write(tmp_path, DECLARED | {"k.cu": REDUCE, "builtin.cu": builtin})
    for source, says in (
        ("use.cu", ["use.cu:3: error", "without -rdc"]),
        ("k.cu", ["k.cu:2: error", "__CUDA_ARCH__ >= 800"]),
        ("builtin.cu", ["builtin.cu:1: error", "__CUDA_ARCH__ >= 800"]),
    ):
        said = (
            CLANG_19.run(tmp_path, "--cuda-gpu-arch=sm_75", "-c", source, recorded=True)
            .failed()
            .err
        )
        assert lacks(said, says) == [], said


@pytest.mark.full
@pytest.mark.parametrize("name", ["not-linked", "function-in-header", "size"])
def test_clangs_device_link(new_project, name):
    trouble = TROUBLES[name]
    project = CLANG_19.use_in(new_project()).define(
        trouble.lists + "cuda_budget(app)", trouble.files
    )
    said = messages(project.build().failed())
    assert lacks(said, trouble.says) == [], said
