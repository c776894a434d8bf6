// Implements toolchain.hpp for nvcc.
#include <set>

#include <fmt/ranges.h>

#include "compiler/toolchain.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_nvcc_debug_flag(const std::string& flag) {
  return flag == "-G" || flag == "--device-debug";
}

Words nvcc_device_pass(const Invocation& compile, const std::optional<Arch>& arch,
                       DeviceProduct product) {
  Words words{compile.relocatable ? "-rdc=true" : "-rdc=false"};
  // With `-arch=compute_90a`, nvcc would preprocess as for plain compute_90.
  if (arch)
    words.push_back(
        formatted("-gencode=arch={0},code={0}", target_for(compile, *arch).source.virtual_name()));
  // Thrust and CUB put the list of all the build's architectures into their kernels' names.
  std::set<unsigned> numbers;
  for (const CodeTarget& target : compile.targets) numbers.insert(target.source.number * 10);
  for (const Arch& ptx : compile.ptx_only) numbers.insert(ptx.number * 10);
  if (numbers.size() > 1) {
    words.push_back(formatted("-Xcompiler=-U__CUDA_ARCH_LIST__,-D__CUDA_ARCH_LIST__={}",
                              fmt::join(numbers, "\\,")));
  }
  words.emplace_back(product == DeviceProduct::ptx ? "-ptx" : "-E");
  return words;
}

std::optional<TextCommand> nvcc_text_command(ProbeRunner& /*probes*/, const Invocation& command,
                                             const TextPass& pass) {
  Words options = pass.output == DeviceProduct::ptx ? Words{"-ptx"} : Words{"-cubin", "-Xptxas=-v"};
  if (pass.with_lines) append(options, {"-lineinfo", "-w"});
  // nvcc hands ptxas's options to a shell, which would expand a dollar sign in a name.
  if (pass.only_kernel && !contains(*pass.only_kernel, "$"))
    options.push_back("-Xptxas=--entry=" + *pass.only_kernel);
  const bool relocatable = command.phase == Phase::compile && command.relocatable;
  append(options, {nvcc_code_option(command, pass.arch), relocatable ? "-rdc=true" : "-rdc=false"});
  // `-x cu` would make nvcc take PTX or preprocessed text for plain source.
  Invocation plain = command;
  plain.flags = without_option(command.flags, "-x");
  return TextCommand{plain.with_options(options),
                     pass.input == DeviceProduct::ptx ? "code.ptx" : "code.cup"};
}

std::optional<FlagChange> nvcc_optimising_change(ProbeRunner& /*probes*/, const Invocation& compile,
                                                 const Arch& /*arch*/) {
  const auto flag = std::ranges::find_if(compile.flags, is_nvcc_debug_flag);
  return flag == compile.flags.end() ? std::nullopt : std::optional(FlagChange{*flag, false});
}

}  // namespace

std::string nvcc_code_option(const Invocation& command, const Arch& arch) {
  const CodeTarget target = target_for(command, arch);
  return formatted("-gencode=arch={},code={}", target.source.virtual_name(), target.real.name());
}

const Toolchain& nvcc_toolchain() {
  static const Toolchain toolchain{
      .compiler = Compiler::nvcc,
      // As two words, ccache 4.14 fails to preprocess the file and stops caching it.
      .figure_options = {"-Xptxas=-v"},
      .without_debug_info = {{"-G", false}, {"--device-debug", false}},
      .to_preprocessor = "-Xcompiler=",
      .object_options = [](bool relocatable) { return Words{relocatable ? "-dc" : "-c"}; },
      .device_pass = nvcc_device_pass,
      .text_command = nvcc_text_command,
      .optimising_change = nvcc_optimising_change,
      .without_register_cap =
          [](const Words& flags) { return without_option(flags, "-maxrregcount"); },
  };
  return toolchain;
}

}  // namespace cuda_budget
