#include "model/compiler.hpp"

namespace cuda_budget {
namespace {

constexpr CompilerTerms nvcc_terms{
    .line_info = "-lineinfo",
    .relocatable = "-rdc",
    .ptxas = "-Xptxas=",
    .fatbinary = "-Xfatbin=",
    .register_cap = "-maxrregcount",
    .compress_harder = "--compress-mode=size",
    .has_maxnreg = true,
    .unoptimised = "this file is compiled with -G, so its device code is not optimised.",
    .out_of_the_bank = "Declare it __device__ const, or plain __device__ if the host writes it",
    .to_show_recursion =
        "Keep its PTX (no -real suffix on the architecture), or link with -rdc and without -dlto.",
    .without_line_info = "without -lineinfo",
    .without_debug_info = "without -G",
};

constexpr CompilerTerms clang_terms{
    .line_info = "-gline-tables-only",
    .relocatable = "-fgpu-rdc",
    .ptxas = "-Xcuda-ptxas ",
    .fatbinary = "-Xcuda-fatbinary ",
    .register_cap = "-Xcuda-ptxas --maxrregcount",
    .compress_harder = "-Xcuda-fatbinary --compress-mode=size",
    .has_maxnreg = false,
    .unoptimised =
        "this file's device code is not optimised.\n"
        "Clang needs -O1 or more for that, and no --cuda-noopt-device-debug.",
    .out_of_the_bank =
        "Declare it __device__ and not const, since Clang keeps const data in the bank",
    .to_show_recursion =
        "Keep its PTX (--cuda-include-ptx=all, and no -real suffix on the "
        "architecture), or use -fgpu-rdc.",
    .without_line_info = "with -Xarch_device -g0",
    .without_debug_info = "with -Xarch_device -g0",
};

}  // namespace

const CompilerTerms& terms_of(Compiler compiler) {
  return compiler == Compiler::clang ? clang_terms : nvcc_terms;
}

}  // namespace cuda_budget
