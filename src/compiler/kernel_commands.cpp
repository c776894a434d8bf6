#include "compiler/kernel_commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/disassembly.hpp"
#include "compiler/toolkit.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Arch source_arch(const Invocation& command, const Arch& arch) {
  const auto target = std::ranges::find(command.targets, arch, &CodeTarget::real);
  return target == command.targets.end() ? arch : target->source;
}

std::string code_option(const Invocation& command, const Arch& arch) {
  return fmt::format("-gencode=arch={},code={}", source_arch(command, arch).virtual_name(),
                     arch.name());
}

/// Removes an option that takes a value, in each of its spellings.
Invocation without_option(Invocation command, std::string_view name) {
  Words flags;
  for (std::size_t i = 0; i < command.flags.size(); ++i) {
    std::string_view word = command.flags[i];
    if (word.starts_with("--")) word.remove_prefix(1);
    if (word.substr(0, word.find('=')) != name) {
      flags.push_back(command.flags[i]);
    } else if (word == name) {
      ++i;
    }
  }
  command.flags = std::move(flags);
  return command;
}

/// `-x cu` would make nvcc take PTX or preprocessed text for plain source.
Invocation without_language(const Invocation& command) { return without_option(command, "-x"); }

/// Source lines are also wanted where `-Werror` stopped the build. A trial gets no such help.
Words with_lines(Words options) {
  append(options, {"-lineinfo", "-w"});
  return options;
}

/// Runs the compiler with `options` on `inputs`. Those that are relative lie in the probe's folder.
Probe compiler_probe(std::string purpose, const Invocation& invocation, const Words& options,
                     const std::vector<Path>& inputs) {
  Probe probe{std::move(purpose),
              [plain = invocation.with_options(options), inputs](const Path& folder) {
                Command command = plain;
                for (const Path& input : inputs) command.words.push_back((folder / input).string());
                append(command.words, {"-o", (folder / kernel_probe_output).string()});
                return command;
              }};
  const auto compiler = find_program(invocation.compiler(), invocation.command.folder);
  std::string state = file_state(compiler.value_or(""));
  for (const Path& input : inputs) {
    if (input.is_absolute()) state += file_state(input);
  }
  probe.fingerprint = state;
  return probe;
}

Probe text_probe(std::string purpose, const Invocation& command, const Arch& arch, Words options,
                 const std::string& name, std::string text) {
  const bool relocatable = command.phase == Phase::compile && command.relocatable;
  append(options, {code_option(command, arch), relocatable ? "-rdc=true" : "-rdc=false"});
  Probe probe = compiler_probe(std::move(purpose), without_language(command), options, {name});
  probe.files[name] = std::move(text);
  return probe;
}

}  // namespace

std::optional<std::string> debug_flag(const Invocation& command) {
  for (const char* flag : {"-G", "--device-debug"}) {
    if (is_among(flag, command.flags)) return flag;
  }
  return std::nullopt;
}

Invocation with_flag(const Invocation& command, const std::string& flag) {
  constexpr std::string_view cap = "-maxrregcount";
  Invocation result = flag.starts_with(cap) ? without_option(command, cap) : command;
  result.flags.push_back(flag);
  return result;
}

std::optional<Path> find_nvdisasm(const Invocation* command) {
  const auto beside = [](const std::optional<Path>& compiler) -> std::optional<Path> {
    if (!compiler) return std::nullopt;
    // The nvcc on the PATH is often a link to the toolkit's.
    for (const Path& file : {*compiler, real_path(*compiler)}) {
      if (!file.has_parent_path()) continue;
      if (auto found = find_program((file.parent_path() / "nvdisasm").string());
          found && is_file(*found))
        return found;
    }
    return std::nullopt;
  };
  if (command != nullptr) {
    if (auto found = beside(find_program(command->compiler(), command->command.folder)))
      return found;
  }
  if (auto found = find_program("nvdisasm")) return found;
  return beside(find_program(default_nvcc()));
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

Probe lines_ptx_probe(const Invocation& compile, const Arch& arch, std::string preprocessed) {
  return text_probe("PTX with source lines", compile, arch, with_lines({"-ptx"}), "code.cup",
                    std::move(preprocessed));
}

Probe cubin_probe(const Invocation& command, const Arch& arch, CubinRequest request) {
  Words options{"-cubin", "-Xptxas=-v"};
  if (request.with_lines) options = with_lines(options);
  // nvcc hands ptxas's options to a shell, which would expand a dollar sign in a name.
  if (request.only_kernel && !contains(*request.only_kernel, "$")) {
    options.push_back("-Xptxas=--entry=" + *request.only_kernel);
  }
  return text_probe(request.with_lines ? "machine code with source lines" : "a trial of a fix",
                    command, arch, std::move(options), request.is_ptx ? "code.ptx" : "code.cup",
                    std::move(request.text));
}

Probe lines_object_probe(const Compile& compile) {
  Words options = compile.invocation.arch_flags;
  append(options, with_lines({"-dc"}));
  Probe probe = compiler_probe("an LTO object with source lines", compile.invocation, options,
                               {compile.source});
  // A build makes the object again when any file that it includes has changed.
  probe.fingerprint = probe.fingerprint.value_or("") + file_state(compile.object);
  return probe;
}

Probe lto_object_probe(const Compile& compile, const Arch& arch) {
  const std::string source = source_arch(compile.invocation, arch).virtual_name();
  const std::string code =
      fmt::format("-gencode=arch={},code={}", source, replace_all(source, "compute", "lto"));
  Probe probe =
      compiler_probe("a trial of LTO", compile.invocation, {"-dc", code}, {compile.source});
  probe.fingerprint = probe.fingerprint.value_or("") + file_state(compile.object);
  return probe;
}

Probe link_probe(const Invocation& link, const Arch& arch, LinkFiles files, LinkProduct product) {
  Words options{code_option(link, arch), "-dlink", "-cubin"};
  if (link.lto) options.emplace_back("-dlto");
  append(options, product == LinkProduct::trial ? Words{"-Xptxas=-v"} : with_lines({}));
  if (product == LinkProduct::ptx) append(options, {"-Xnvlink", "-emit-ptx"});
  Probe probe = compiler_probe("a device link with other inputs", without_language(link), options,
                               files.paths);
  probe.files = std::move(files.brought);
  return probe;
}

}  // namespace cuda_budget
