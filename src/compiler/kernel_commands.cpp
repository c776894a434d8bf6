#include "compiler/kernel_commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/disassembly.hpp"
#include "os/process.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Source lines are also wanted where `-Werror` stopped the build. A trial gets no such help.
Words with_lines(Words options) {
  append(options, {"-lineinfo", "-w"});
  return options;
}

/// Runs the command on `inputs`. Those that are relative lie in the probe's folder.
Probe compiler_probe(std::string purpose, const Command& plain, const std::vector<Path>& inputs) {
  Probe probe{std::move(purpose), [plain, inputs](const Path& folder) {
                Command command = plain;
                for (const Path& input : inputs) command.words.push_back((folder / input).string());
                append(command.words, {"-o", (folder / kernel_probe_output).string()});
                return command;
              }};
  std::string state = file_state(find_program(plain.words.front(), plain.folder).value_or(""));
  for (const Path& input : inputs) {
    if (input.is_absolute()) state += file_state(input);
  }
  probe.fingerprint = state;
  return probe;
}

}  // namespace

Invocation with_flag(const Invocation& command, const std::string& flag) {
  const Toolchain& toolchain = toolchain_of(command);
  Invocation result = command;
  if (flag.starts_with(terms_of(toolchain.compiler).register_cap))
    result.flags = toolchain.without_register_cap(command.flags);
  append(result.flags, shell_words(flag));
  return result;
}

Probe disassembly_probe(const Path& nvdisasm, std::string cubin, Index symbol) {
  Probe probe{"a function's instructions", [=](const Path& folder) {
                Words words{nvdisasm.string(), (folder / "code.cubin").string()};
                append(words, disassembly_options(symbol));
                return Command{{}, words};
              }};
  probe.files["code.cubin"] = std::move(cubin);
  probe.fingerprint = file_state(nvdisasm);
  return probe;
}

std::optional<Probe> text_probe(ProbeRunner& probes, const Invocation& command,
                                const TextPass& pass, std::string text) {
  const auto run = toolchain_of(command).text_command(probes, command, pass);
  if (!run) return std::nullopt;
  const char* product = pass.output == DeviceProduct::ptx ? "PTX" : "machine code";
  Probe probe = compiler_probe(
      pass.with_lines ? fmt::format("{} with source lines", product) : "a trial of a fix",
      run->command, {run->input});
  probe.files[run->input] = std::move(text);
  return probe;
}

Probe lines_object_probe(const Compile& compile) {
  Words options = compile.invocation.arch_flags;
  append(options, with_lines({"-dc"}));
  Probe probe = compiler_probe("an LTO object with source lines",
                               compile.invocation.with_options(options), {compile.source});
  // A build makes the object again when any file that it includes has changed.
  probe.fingerprint = probe.fingerprint.value_or("") + file_state(compile.object);
  return probe;
}

Probe lto_object_probe(const Compile& compile, const Arch& arch) {
  const std::string source = source_arch(compile.invocation, arch).virtual_name();
  const std::string code =
      fmt::format("-gencode=arch={},code={}", source, replace_all(source, "compute", "lto"));
  Probe probe = compiler_probe("a trial of LTO", compile.invocation.with_options({"-dc", code}),
                               {compile.source});
  probe.fingerprint = probe.fingerprint.value_or("") + file_state(compile.object);
  return probe;
}

Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product) {
  if (link.driver != Driver::nvcc)
    return nvlink_probe(link, arch, std::move(files), kernel_probe_output);
  Words options{nvcc_code_option(link, arch), "-dlink", "-cubin"};
  if (link.lto) options.emplace_back("-dlto");
  append(options, product == LinkProduct::trial ? Words{"-Xptxas=-v"} : with_lines({}));
  if (product == LinkProduct::ptx) append(options, {"-Xnvlink", "-emit-ptx"});
  Invocation plain = link;
  plain.flags = without_option(link.flags, "-x");
  Probe probe =
      compiler_probe("a device link with other inputs", plain.with_options(options), files.paths);
  probe.files = std::move(files.brought);
  return probe;
}

}  // namespace cuda_budget
