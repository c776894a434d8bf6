#include "compiler/side_commands.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/log_reader.hpp"
#include "compiler/toolkit.hpp"

namespace cuda_budget {
namespace {

constexpr const char* probe_output = "probe.out";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string virtual_name(const Invocation& invocation, const Arch& arch) {
  const auto target = std::ranges::find(invocation.targets, arch, &CodeTarget::real);
  return (target == invocation.targets.end() ? arch : target->source).virtual_name();
}

std::string gencode(const std::string& virtual_arch, const Arch& arch) {
  return fmt::format("-gencode=arch={},code={}", virtual_arch, arch.name());
}

Words device_pass(const Invocation& compile, const std::optional<Arch>& arch) {
  Words words{compile.relocatable ? "-rdc=true" : "-rdc=false"};
  if (arch) words.push_back("-arch=" + virtual_name(compile, *arch));
  // Thrust and CUB put the list of all the build's architectures into their kernels' names.
  std::set<unsigned> numbers;
  for (const CodeTarget& target : compile.targets) numbers.insert(target.source.number * 10);
  for (const Arch& ptx : compile.ptx_only) numbers.insert(ptx.number * 10);
  if (numbers.size() > 1) {
    words.push_back(fmt::format("-Xcompiler=-U__CUDA_ARCH_LIST__,-D__CUDA_ARCH_LIST__={}",
                                fmt::join(numbers, "\\,")));
  }
  return words;
}

Probe probe_with_output(std::string purpose, const Invocation& invocation, const Words& extra) {
  return {std::move(purpose), [command = invocation.with_options(extra)](const Path& folder) {
            return Command{command.folder, command.words + Words{"-o", folder / probe_output}};
          }};
}

Rerun rerun(ProbeRunner& probes, const Invocation& invocation, const Words& extra, Probe probe) {
  const Command plain = invocation.with_options(invocation.arch_flags + extra);
  probe.command = [&](const Path& /*folder*/) {
    return invocation.makes_machine_code ? with_ptxas_figures(plain) : plain;
  };
  probe.measures = true;
  const ProbeResult result = probes.run(probe);
  LogReader reader(true);
  std::string shown = reader.feed(result.run.output);
  shown += reader.finish();
  ToolchainLog log = reader.log();
  log.in_any_order = invocation.threaded;
  return {result.command, result.run.exit, log, shown};
}

}  // namespace

std::optional<std::string> probe_ptx(ProbeRunner& probes, const Invocation& compile,
                                     const Path& source, std::optional<Arch> arch) {
  if (!compile.is_cuda()) return std::nullopt;
  Probe probe = probe_with_output("the PTX that ptxas refused", compile,
                                  device_pass(compile, arch) + Words{"-ptx", source});
  probe.measures = true;
  return probes.run(probe).file(probe_output);
}

std::optional<std::string> probe_linked_ptx(ProbeRunner& probes, const Invocation& link,
                                            const Arch& arch, const std::string& notice) {
  if (!link.is_cuda()) return std::nullopt;
  const Words options{gencode(virtual_name(link, arch), arch),
                      "-dlto",
                      "-dlink",
                      "-cubin",
                      "-Xnvlink",
                      "-emit-ptx"};
  Probe probe = probe_with_output("the PTX of an LTO link", link, options + link.input_words());
  probe.measures = true;
  probe.notice = notice;
  return probes.run(probe).file(probe_output);
}

std::optional<Compile> compile_behind_wrapper(ProbeRunner& probes, const Compile& compile) {
  Command command = compile.invocation.command;
  const auto wrapper = std::ranges::find_if(command.words, [](const std::string& word) {
    return Path(word).filename() == "nvcc_wrapper" ||
           Path(word).filename() == "kokkos_launch_compiler";
  });
  if (wrapper == command.words.end()) return std::nullopt;
  command.words.erase(command.words.begin(), wrapper);
  command.words.emplace_back("--show");
  const Captured shown = probes
                             .run({"the command of a compiler wrapper",
                                   [&](const Path& /*folder*/) { return command; }})
                             .run;
  for (const std::string_view line : split(shown.output, '\n')) {
    // The wrapper may chain a second command after nvcc's.
    const Invocation nvcc =
        parse_invocation({command.folder, shell_words(line.substr(0, line.find(" && ")))});
    if (shown.exit.ok() && nvcc.is_cuda()) return Compile{nvcc, compile.source, compile.object};
  }
  return std::nullopt;
}

Probe declarations_probe(const Compile& compile, const Arch& arch) {
  Probe probe =
      probe_with_output("where symbols are declared", compile.invocation,
                        device_pass(compile.invocation, arch) + Words{"-E", compile.source});
  // A build makes the object again when any file that it includes has changed.
  if (is_file(compile.object))
    probe.fingerprint = file_state(compile.object) + file_state(compile.source);
  return probe;
}

std::vector<Declaration> declarations_from(const ProbeResult& result) {
  std::vector<Declaration> declarations = find_declarations(result.file(probe_output).value_or(""));
  const auto make_absolute = [&](Location& at) {
    at.file = resolve(at.file, result.command.folder);
  };
  for (Declaration& declaration : declarations) {
    make_absolute(declaration.at);
    if (declaration.included_at) make_absolute(*declaration.included_at);
  }
  return declarations;
}

// The front end stops on a failed assertion before it checks the parameter space, and its message
// spells out the template arguments.
std::vector<Size> probe_sizes(ProbeRunner& probes, const Invocation& compile, const Path& source,
                              const Words& types) {
  if (!compile.is_cuda() || types.empty()) return {};
  std::string text = fmt::format(
      "#include \"{}\"\n"
      "template <int Index, unsigned long Bytes> struct CudaBudgetSize {{ static_assert(Index < 0, "
      "\"\"); }};\n",
      source.string());
  for (std::size_t i = 0; i < types.size(); ++i) {
    text += fmt::format("CudaBudgetSize<{0}, sizeof({1})> cuda_budget_size_{0};\n", i,
                        replace_all(types[i], "(anonymous namespace)::", ""));
  }
  const auto arch =
      compile.targets.empty() ? std::nullopt : std::optional(compile.targets.front().real);
  const auto command = [&](const Path& folder) {
    return compile.with_options(device_pass(compile, arch) +
                                Words{"-ptx", folder / "sizes.cu", "-o", folder / probe_output});
  };
  const std::string said = probes
                               .run({.purpose = "the sizes of a kernel's arguments",
                                     .command = command,
                                     .files = {{"sizes.cu", text}},
                                     .measures = true})
                               .run.output;
  std::vector<Size> sizes;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const auto size =
        parse_number(between(said, fmt::format("Index={}, Bytes=", i), "U").value_or(""));
    if (!size) return {};
    sizes.push_back(*size);
  }
  return sizes;
}

Rerun compile_to(ProbeRunner& probes, const Invocation& compile, const Path& source,
                 const Path& object, const std::string& notice) {
  return rerun(probes, compile, {compile.relocatable ? "-dc" : "-c", source, "-o", object},
               {.purpose = "a compile that left no object", .command = {}, .notice = notice});
}

WrappedRerun compile_through_wrapper(ProbeRunner& probes, const Invocation& compile,
                                     const std::string& notice) {
  const auto command = [&](const Path& folder) {
    const Words& words = compile.command.words;
    const Words launchers(words.begin(),
                          words.begin() + static_cast<std::ptrdiff_t>(compile.compiler_word));
    // No wrapper can lose the options that nvcc reads from its environment.
    const std::string keep = fmt::format("NVCC_APPEND_FLAGS={} -Xptxas=-v --keep --keep-dir {}",
                                         environment("NVCC_APPEND_FLAGS"), folder.string());
    const Words files{"-c", compile.sources.at(0), "-o", folder / "probe.o"};
    const Words phase = compile.relocatable ? Words{"-rdc=true"} : Words{};
    return Command{compile.command.folder,
                   Words{"env", keep} + launchers +
                       compile.with_options(compile.arch_flags + phase + files).words};
  };
  const ProbeResult result = probes.run({.purpose = "a wrapper's compile that left no object",
                                         .command = command,
                                         .measures = true,
                                         .notice = notice});
  LogReader reader(true);
  reader.feed(result.run.output);
  reader.finish();
  WrappedRerun again{result.run.exit, reader.log(), {}};
  for (const Path& file : list_folder(result.folder)) {
    if (file.extension() == ".ptx") again.ptx.push_back(read_file(file));
  }
  return again;
}

Rerun device_link_to(ProbeRunner& probes, const Invocation& link, const Path& object,
                     const std::string& notice) {
  return rerun(probes, link, link.input_words() + Words{"-dlink", "-o", object},
               {.purpose = "a device link that left no image", .command = {}, .notice = notice});
}

Invocation device_link_of_files(const std::vector<Path>& files, const std::vector<Arch>& archs,
                                bool lto) {
  Command command{current_folder(), {default_nvcc(), "-dlink", "-Wno-deprecated-gpu-targets"}};
  for (const Arch& arch : archs) command.words.push_back(gencode(arch.virtual_name(), arch));
  if (lto) command.words.emplace_back("-dlto");
  Invocation link = parse_invocation(command, {command.words.front()});
  link.phase = Phase::device_link;
  link.inputs.assign(files.begin(), files.end());
  return link;
}

Command with_ptxas_figures(Command command) {
  // As two words, ccache 4.14 fails to preprocess the file and stops caching it.
  command.words.emplace_back("-Xptxas=-v");
  return command;
}

}  // namespace cuda_budget
