#include "compiler/side_commands.hpp"

#include <algorithm>

#include "compiler/device_linker.hpp"
#include "compiler/kernel_commands.hpp"
#include "compiler/toolchain.hpp"
#include "compiler/toolkit.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words device_pass(const Invocation& compile, const std::optional<Arch>& arch,
                  DeviceProduct product) {
  return toolchain_of(compile).device_pass(compile, arch, product);
}

Probe probe_with_output(std::string purpose, const Invocation& invocation, const Words& extra) {
  return {std::move(purpose), [command = invocation.with_options(extra)](const Path& folder) {
            return Command{command.folder,
                           command.words + Words{"-o", folder / kernel_probe_output}};
          }};
}

Rerun read_rerun(const ProbeResult& result, const Invocation& invocation) {
  LogReader reader(true);
  std::string shown = reader.feed(result.run.output);
  shown += reader.finish();
  return {result.command, result.run.exit, log_of(reader, invocation), shown};
}

Rerun rerun(ProbeRunner& probes, const Invocation& invocation, const Words& extra, Probe probe) {
  const Words figures = invocation.makes_machine_code ? figure_options(invocation) : Words{};
  probe.command = [&](const Path& /*folder*/) {
    return invocation.with_options(invocation.arch_flags + extra + figures);
  };
  probe.measures = true;
  return read_rerun(probes.run(probe), invocation);
}

/// Returns the words that compile `source` into `folder`, from the launcher at `first` on.
Words wrapped_compile(const Invocation& compile, std::size_t first, const Path& source,
                      const Path& folder) {
  const auto word = [&](std::size_t i) {
    return compile.command.words.begin() + static_cast<std::ptrdiff_t>(i);
  };
  const Words phase = compile.relocatable ? Words{"-rdc=true"} : Words{};
  return Words(word(first), word(compile.compiler_word)) +
         compile
             .with_options(compile.arch_flags + phase +
                           Words{"-c", source, "-o", folder / "probe.o"})
             .words;
}

/// nvlink runs once for each architecture. The first run that fails stands for the link.
Rerun nvlink_again(ProbeRunner& probes, const Invocation& link) {
  std::vector<Probe> runs;
  for (const CodeTarget& target : link.targets) {
    runs.push_back(nvlink_probe(link, target.real, {link_inputs(link), {}}, "link.cubin"));
    runs.back().measures = true;
  }
  Rerun whole;
  const std::vector<ProbeResult> results = probes.run_all(runs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    Rerun one = read_rerun(results[i], link);
    for (ToolchainMessage& message : one.log.messages) message.arch = link.targets[i].real;
    append(whole.log.messages, one.log.messages);
    if (whole.exit.ok()) {
      for (const std::string& line : one.log.errors)
        whole.log.errors.push_back(formatted("{} (target: {})", line, link.targets[i].real.name()));
    }
    whole.linked.push_back(results[i].folder / "link.cubin");
    if (!whole.exit.ok()) continue;
    std::tie(whole.command, whole.exit, whole.output) = std::tie(one.command, one.exit, one.output);
  }
  return whole;
}

}  // namespace

std::optional<std::string> probe_ptx(ProbeRunner& probes, const Invocation& compile,
                                     const Path& source, std::optional<Arch> arch) {
  if (!compile.is_cuda() || compile.barred) return std::nullopt;
  Probe probe = probe_with_output("the PTX that ptxas refused", compile,
                                  device_pass(compile, arch, DeviceProduct::ptx) + Words{source});
  probe.measures = true;
  return probes.run(probe).file(kernel_probe_output);
}

std::optional<std::string> probe_linked_ptx(ProbeRunner& probes, const Invocation& link,
                                            const Arch& arch, const std::string& notice) {
  if (link.driver != Driver::nvcc) return std::nullopt;
  const Words options{
      nvcc_code_option(link, arch), "-dlto", "-dlink", "-cubin", "-Xnvlink", "-emit-ptx"};
  Probe probe = probe_with_output("the PTX of an LTO link", link, options + link.input_words());
  probe.measures = true;
  probe.notice = notice;
  return probes.run(probe).file(kernel_probe_output);
}

std::optional<Compile> compile_behind_wrapper(ProbeRunner& probes, const Compile& compile) {
  const Path& home = compile.invocation.command.folder;
  const auto wrapper = compile.invocation.wrapper();
  if (!wrapper || !wrapper->can_show) return std::nullopt;
  const auto command = [&](const Path& folder) {
    return Command{
        home, wrapped_compile(compile.invocation, wrapper->index, compile.source_word(), folder) +
                  Words{"--show"}};
  };
  const Captured shown = probes.run({"the command of a compiler wrapper", command}).run;
  for (const std::string_view line : split(shown.output, '\n')) {
    // The wrapper may chain a second command after nvcc's.
    const Invocation nvcc =
        parse_invocation({home, shell_words(line.substr(0, line.find(" && ")))});
    if (shown.exit.ok() && nvcc.is_cuda()) return Compile{nvcc, compile.source, compile.object};
  }
  return std::nullopt;
}

std::vector<Declaration> declarations_from(const ProbeResult& result) {
  std::vector<Declaration> declarations =
      find_declarations(result.file(kernel_probe_output).value_or(""));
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
  if (compile.driver != Driver::nvcc || compile.barred || types.empty()) return {};
  std::string text = formatted(
      "#include \"{}\"\n"
      "template <int Index, unsigned long Bytes> struct CudaBudgetSize {{ static_assert(Index < 0, "
      "\"\"); }};\n",
      source.string());
  for (std::size_t i = 0; i < types.size(); ++i) {
    text += formatted("CudaBudgetSize<{0}, sizeof({1})> cuda_budget_size_{0};\n", i,
                      replace_all(types[i], "(anonymous namespace)::", ""));
  }
  const auto arch =
      compile.targets.empty() ? std::nullopt : std::optional(compile.targets.front().real);
  const auto command = [&](const Path& folder) {
    return compile.with_options(device_pass(compile, arch, DeviceProduct::ptx) +
                                Words{folder / "sizes.cu", "-o", folder / kernel_probe_output});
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
        parse_number(between(said, formatted("Index={}, Bytes=", i), "U").value_or(""));
    if (!size) return {};
    sizes.push_back(*size);
  }
  return sizes;
}

Rerun compile_to(ProbeRunner& probes, const Invocation& compile, const Path& source,
                 const Path& object, const std::string& notice) {
  return rerun(
      probes, compile,
      toolchain_of(compile).object_options(compile.relocatable) + Words{source, "-o", object},
      {.purpose = "a compile that left no object", .command = {}, .notice = notice});
}

WrappedRerun compile_through_wrapper(ProbeRunner& probes, const Invocation& compile,
                                     const std::string& notice) {
  const auto command = [&](const Path& folder) {
    // No wrapper can lose the options that nvcc reads from its environment.
    const Words settings{"env", "NVCC_PREPEND_FLAGS=" + environment("NVCC_PREPEND_FLAGS"),
                         formatted("NVCC_APPEND_FLAGS={} -Xptxas=-v --keep --keep-dir {}",
                                   environment("NVCC_APPEND_FLAGS"), folder.string())};
    return Command{compile.command.folder,
                   settings + wrapped_compile(compile, 0, compile.sources.at(0), folder)};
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

Rerun device_link_again(ProbeRunner& probes, const Invocation& link, const std::string& notice) {
  if (link.driver != Driver::nvcc) return nvlink_again(probes, link);
  const Path object = probes.new_folder() / "link.o";
  Rerun result =
      rerun(probes, link, link.input_words() + Words{"-dlink", "-o", object},
            {.purpose = "a device link that left no image", .command = {}, .notice = notice});
  result.linked = {object};
  return result;
}

Rerun run_for_figures(ProbeRunner& probes, const Invocation& compile) {
  Command command{
      compile.command.folder,
      compile.expanded.words + (compile.makes_machine_code ? figure_options(compile) : Words{})};
  return read_rerun(probes.run({.purpose = "a source that was named",
                                .command = [&](const Path&) { return command; },
                                .measures = true}),
                    compile);
}

Probe host_link_probe(const Invocation& link, const std::vector<Path>& more) {
  // The order of a link's words matters, so they stay as they are, less those that name an output.
  Words words = link.with_options({}).words;
  words.resize(1);
  words.insert(words.end(), more.begin(), more.end());
  const Words& own = link.expanded.words;
  const auto names_output = [](const std::string& word) {
    return contains(word, "-dependency-file") || contains(word, "-Map") ||
           word.starts_with("--output-file");
  };
  for (std::size_t i = link.compiler_word + 1; i < own.size(); ++i) {
    if (own[i] == "-o" ||
        (own[i] == "-Xlinker" && i + 1 < own.size() && names_output(own[i + 1]))) {
      ++i;
    } else if (!names_output(own[i])) {
      words.push_back(own[i]);
    }
  }
  return {"a host link", [words, home = link.command.folder](const Path& folder) {
            return Command{home, words + Words{"-o", folder / kernel_probe_output}};
          }};
}

Rerun host_command_again(ProbeRunner& probes, const Invocation& command,
                         const std::string& notice) {
  Probe probe = command.phase == Phase::link
                    ? host_link_probe(command)
                    : probe_with_output("a compile that left no object", command,
                                        {"-c", command.sources.at(0)});
  probe.measures = true;
  probe.notice = notice;
  return read_rerun(probes.run(probe), command);
}

Invocation device_link_of_files(const std::vector<Path>& files, const std::vector<Arch>& archs,
                                bool lto) {
  Command command{current_folder(), {default_nvcc(), "-dlink", "-Wno-deprecated-gpu-targets"}};
  for (const Arch& arch : archs) command.words.push_back(nvcc_code_option({}, arch));
  if (lto) command.words.emplace_back("-dlto");
  Invocation link = parse_invocation(command, {command.words.front()});
  link.phase = Phase::device_link;
  link.inputs.assign(files.begin(), files.end());
  return link;
}

Words figure_options(const Invocation& command) {
  return command.driver == Driver::nvlink ? Words{} : toolchain_of(command).figure_options;
}

ToolchainLog log_of(const LogReader& reader, const Invocation& command) {
  ToolchainLog log = reader.log();
  log.in_any_order = command.threaded;
  for (PtxasRun& run : log.runs) {
    if (command.silent) run.perf_warnings.reset();
  }
  // When it runs by itself, nvlink does not name its architecture.
  if (command.driver == Driver::nvlink && command.targets.size() == 1) {
    for (ToolchainMessage& message : log.messages) message.arch = command.targets.front().real;
  }
  return log;
}

}  // namespace cuda_budget
