// Implements toolchain.hpp for Clang.
#include <algorithm>

#include "compiler/toolchain.hpp"
#include "os/process.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A pass leaves some of the build's options unused, which `-Werror` would refuse. And Clang takes
/// a failure of ptxas for a crash of its own, and writes megabytes for a bug report.
Words quiet_clang() { return {"-Qunused-arguments", "-fno-crash-diagnostics"}; }

Words clang_device_pass(const Invocation& compile, const std::optional<Arch>& arch,
                        DeviceProduct product) {
  Words words = quiet_clang();
  words.emplace_back("--cuda-device-only");
  if (compile.relocatable) words.emplace_back("-fgpu-rdc");
  if (arch) words.push_back("--cuda-gpu-arch=" + arch->name());
  switch (product) {
    case DeviceProduct::preprocessed:
      words.emplace_back("-E");
      break;
    case DeviceProduct::ptx:
      words.emplace_back("-S");
      break;
    case DeviceProduct::cubin:
      words.emplace_back("-c");
      break;
  }
  return words;
}

/// Clang compiles no preprocessed text for a GPU. So the text is given as source, with nothing
/// included or defined a second time. Warnings that its macros had hidden are silenced.
Invocation for_preprocessed_text(Invocation compile) {
  for (const char* option : {"-x", "-include", "-imacros", "-D"})
    compile.flags = without_option(compile.flags, option);
  std::erase_if(compile.flags, [](const std::string& flag) {
    return flag.starts_with("-D") || flag.starts_with("-xcuda");
  });
  append(compile.flags, {"-nocudainc", "-undef", "-w", "-x", "cuda"});
  return compile;
}

/// Nor does Clang take PTX. It is asked which ptxas it would run, and with which options. The
/// answer has no input and no output.
std::optional<Words> ptxas_command_of(ProbeRunner& probes, const Invocation& compile,
                                      const Arch& arch) {
  Words question = clang_device_pass(compile, arch, DeviceProduct::cubin);
  question.emplace_back("-###");
  const Command plain = for_preprocessed_text(compile).with_options(question);
  const auto command = [&](const Path& folder) {
    Command whole = plain;
    whole.words.push_back((folder / "empty.cu").string());
    return whole;
  };
  const auto clang = find_program(compile.compiler(), compile.command.folder);
  const std::string answer = probes
                                 .run({.purpose = "how Clang runs ptxas",
                                       .command = command,
                                       .files = {{"empty.cu", ""}},
                                       .fingerprint = file_state(clang.value_or(""))})
                                 .run.output;
  for (const std::string_view line : split(answer, '\n')) {
    Words words = shell_words(line);
    const auto output = std::ranges::find(words, "--output-file");
    // The input follows the output.
    if (!is_among("--gpu-name", words) || words.end() - output < 3) continue;
    words.erase(output, output + 3);
    return words;
  }
  return std::nullopt;
}

std::optional<TextCommand> clang_text_command(ProbeRunner& probes, const Invocation& compile,
                                              const TextPass& pass) {
  Words for_ptxas{"-v"};
  if (pass.with_lines) for_ptxas.emplace_back("--disable-warnings");
  if (pass.only_kernel) for_ptxas.push_back("--entry=" + *pass.only_kernel);

  if (pass.input == DeviceProduct::ptx) {
    auto ptxas = ptxas_command_of(probes, compile, pass.arch);
    if (!ptxas) return std::nullopt;
    if (pass.with_lines && !is_among("-g", *ptxas)) add_once(*ptxas, "-lineinfo");
    append(*ptxas, for_ptxas);
    return TextCommand{{compile.command.folder, std::move(*ptxas)}, "code.ptx"};
  }
  Words options = clang_device_pass(compile, pass.arch, pass.output);
  for (const std::string& option : for_ptxas) append(options, {"-Xcuda-ptxas", option});
  // In unoptimised code, -gline-tables-only would make ptxas compile for a debugger.
  if (pass.with_lines) {
    const auto ptxas = ptxas_command_of(probes, compile, pass.arch);
    if (!ptxas || !is_among("-g", *ptxas)) options.emplace_back("-gline-directives-only");
  }
  return TextCommand{for_preprocessed_text(compile).with_options(options), "code.cu"};
}

std::optional<FlagChange> clang_optimising_change(ProbeRunner& probes, const Invocation& compile,
                                                  const Arch& arch) {
  const Words ptxas = ptxas_command_of(probes, compile, arch).value_or(Words{});
  if (!is_among("-g", ptxas) && !is_among("-O0", ptxas)) return std::nullopt;
  constexpr const char* keeps_it_off = "--cuda-noopt-device-debug";
  return is_among(keeps_it_off, compile.flags) ? FlagChange{keeps_it_off, false}
                                               : FlagChange{"-O3", true};
}

/// A cap is one option of ptxas, or two if its number stands apart.
Words clang_without_register_cap(const Words& flags) {
  Words kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != "-Xcuda-ptxas" || i + 1 == flags.size() ||
        !contains(flags[i + 1], "-maxrregcount") || contains(flags[i + 1], "device-function")) {
      kept.push_back(flags[i]);
    } else {
      i += contains(flags[i + 1], "=") ? 1U : 3U;
    }
  }
  return kept;
}

}  // namespace

const Toolchain& clang_toolchain() {
  static const Toolchain toolchain{
      .compiler = Compiler::clang,
      // ccache would take `-v` for an option of Clang's, fail to preprocess, and stop caching.
      .figure_options = {"-Xcuda-ptxas", "--verbose"},
      .without_debug_info = {{"-Xarch_device -g0", true}},
      .to_preprocessor = "",
      .object_options =
          [](bool relocatable) {
            Words words = quiet_clang();
            append(words, relocatable ? Words{"-fgpu-rdc", "-c"} : Words{"-c"});
            return words;
          },
      .device_pass = clang_device_pass,
      .text_command = clang_text_command,
      .optimising_change = clang_optimising_change,
      .without_register_cap = clang_without_register_cap,
  };
  return toolchain;
}

}  // namespace cuda_budget
