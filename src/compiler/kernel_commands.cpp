#include "compiler/kernel_commands.hpp"

#include <algorithm>

#include "compiler/disassembly.hpp"
#include "os/process.hpp"
#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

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
  Probe probe =
      compiler_probe(pass.with_lines ? formatted("{} with source lines", product) : "an experiment",
                     run->command, {run->input});
  probe.files[run->input] = std::move(text);
  return probe;
}

Probe preprocessing_probe(const Compile& compile, const Arch& arch) {
  const Invocation& command = compile.invocation;
  Probe probe =
      object_probe("a file's preprocessed text", compile,
                   toolchain_of(command).device_pass(command, arch, DeviceProduct::preprocessed));
  // Only a new object tells of a new header that hides one of those that were read.
  if (!is_file(compile.object)) probe.fingerprint.reset();
  probe.finish = [folder = command.command.folder](const ProbeResult& result) {
    std::vector<Path> files;
    for (const IncludedFile& file : included_files(result.file(kernel_probe_output).value_or("")))
      files.push_back(folder / file.path);
    return files;
  };
  return probe;
}

Probe object_probe(std::string purpose, const Compile& compile, Words options) {
  options.push_back(compile.source_word());
  Probe probe = compiler_probe(std::move(purpose), compile.invocation.with_options(options), {});
  // A build makes the object again when any file that it includes has changed.
  probe.fingerprint =
      probe.fingerprint.value_or("") + file_state(compile.source) + file_state(compile.object);
  return probe;
}

Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product) {
  if (link.driver != Driver::nvcc)
    return nvlink_probe(link, arch, std::move(files), kernel_probe_output);
  Words options{nvcc_code_option(link, arch), "-dlink", "-cubin"};
  if (link.lto) options.emplace_back("-dlto");
  append(options, product == LinkProduct::trial ? Words{"-Xptxas=-v"} : Words{"-lineinfo", "-w"});
  if (product == LinkProduct::ptx) append(options, {"-Xnvlink", "-emit-ptx"});
  if (product == LinkProduct::object) {
    options = link.arch_flags;
    options.emplace_back("-dlink");
  }
  // `-x cu` would make nvcc take the objects for source.
  Invocation plain = link;
  plain.flags = without_option(link.flags, "-x");
  Probe probe =
      compiler_probe("a device link with other inputs", plain.with_options(options), files.paths);
  probe.files = std::move(files.brought);
  return probe;
}

}  // namespace cuda_budget
