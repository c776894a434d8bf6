"""Output stays readable on code as people write it: templates, functors, many architectures."""

import re

from harness import cli, compile_files, messages, report_of

FAMILY = """
namespace image_pipeline_internal {
enum Space : unsigned char { rgb, yuv, hsv };
template <Space From, Space To, unsigned char Step>
__global__ void convert_between_colour_spaces(float* p) { p[Step] = From + To; }
template <int N> void all() {
  convert_between_colour_spaces<Space(N % 3), Space(N / 3 % 3), N / 9><<<1, 1>>>(nullptr);
  if constexpr (N > 0) all<N - 1>();
}
template void all<44>();
}
__device__ char scratch[4321];
"""


def test_a_family_of_templates_fits_a_screen_and_its_names_lead_back(tmp_path):
    archs = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90)]
    compile_files(tmp_path, {"k.cu": FAMILY}, "-c", *archs)
    report = cli("report", "k.o", cwd=tmp_path).ok().out
    family = cli("why", re.search(r"45 x (.*)", report)[1], "k.o", cwd=tmp_path).ok().out
    assert re.search(r"4,321 .* scratch", report)
    assert "is 45 kernels" in family
    for text in (report, family):
        lines = text.splitlines()
        assert (len(lines) <= 60, max(map(len, lines)) <= 120) == (True, True), text

    name = re.search(r"(convert_between_colour_spaces<\d, \d, \d> #\w+)", family)[1]
    assert len(set(re.findall(r"mangled \S+", cli("why", name, "k.o", cwd=tmp_path).ok().out))) == 1
    checked = cli(
        "check", "k.o", "--kernels", name, "--regs", "1", "--format", "json", cwd=tmp_path
    )
    assert len({found["kernel"] for found in checked.json()["violations"]}) == 1


def test_a_lambda_in_a_lambda_is_named_where_the_demangler_fails_on_the_parameters(tmp_path):
    source = """
        namespace grid {
        template <class T, int N> struct List { T items[N]; };
        template <int Threads, class L> __global__ void launch_global(L body) { body(); }
        template <int Threads, class L> void each_cell(L const& body) {
          launch_global<Threads><<<1, Threads>>>([=] __device__() { body(threadIdx.x); });
        }
        template <class To, class From> void average_faces(To& to, List<From const*, 3> const& from) {
          To* out = &to;
          each_cell<256>([=] __device__(int i) { out[i] = *from.items[i % 3]; });
        }
        template void average_faces(float&, List<float const*, 3> const&);
        }
        """
    compile_files(tmp_path, {"k.cu": source}, "-c", "-arch=sm_80", "--extended-lambda")
    (kernel,) = report_of("k.o", cwd=tmp_path)["modules"][0]["kernels"]
    assert "<...#" in kernel["name"]
    assert "average_faces::lambda#1" in cli("report", "k.o", cwd=tmp_path).ok().out
    rule = "check", "k.o", "--kernels", "*average_faces*", "--regs"
    cli(*rule, "64", cwd=tmp_path).ok()
    assert "average_faces::lambda#1" in cli(*rule, "1", cwd=tmp_path).failed().out


def test_a_functor_is_what_is_named(project):
    files = {
        "library.cuh": """
            namespace portable { namespace implementation { namespace cuda_backend {
            template <class F, class... Traits> struct ParallelFor { F body; };
            struct RangePolicyForTheDefaultExecutionSpace;
            template <class Driver>
            __global__ void launch_with_arguments_in_local_memory(Driver d) { d.body(threadIdx.x); }
            template <class F> void each(F f) {
              using P = RangePolicyForTheDefaultExecutionSpace;
              launch_with_arguments_in_local_memory<<<1, 32>>>(ParallelFor<F, P, P>{f});
            }
            }}}
            """,
        "k.cu": """
            #include <library.cuh>
            struct Advect {
              int* p;
              __device__ void operator()(int n) const { int a[200]; for (int i = 0; i < n; ++i) a[p[i]] = i; *p = a[n]; }
            };
            void run() { portable::implementation::cuda_backend::each(Advect{}); }
            """,
    }
    lists = "add_executable(app main.cpp k.cu)\ntarget_include_directories(app SYSTEM PRIVATE .)\ncuda_budget(app STACK 0)"
    said = messages(project.define(lists, files, rdc=False).build().failed())
    assert "Advect" in next(line for line in said.splitlines() if "error:" in line)
    assert "k.cu:4" in said
