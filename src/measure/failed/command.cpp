#include "measure/failed/command.hpp"

#include "compiler/side_commands.hpp"
#include "measure/failed/compile.hpp"
#include "measure/failed/modelled_link.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

/// One command compiled and linked, and its objects are gone. They are made again, one by one.
std::optional<ModuleCollector> measure_failed_sources(const Context& context,
                                                      const Invocation& command,
                                                      const ToolchainLog& log) {
  const Path scratch = context.probes.new_folder();
  Invocation link = command;
  Invocation compile = command;
  compile.relocatable |= compile.lto;
  compile.makes_machine_code &= !compile.lto;
  Build apart({context.build.roots().source, scratch}, {}, context.build.trust());
  for (std::size_t i = command.sources.size(); i-- > 0;) {
    const Path& source = command.sources[i];
    const Path object = scratch / formatted("{}.{}.o", source.filename().string(), i);
    const Rerun compiled = compile_to(context.probes, compile, source, object);
    if (!compiled.exit.ok()) return measure_failed_compile(context, compile, source, compiled.log);
    link.inputs.insert(
        link.inputs.begin() + static_cast<std::ptrdiff_t>(command.source_positions[i]), object);
    apart.add_compile(object, compiled.command);
  }
  if (command.phase == Phase::compile) return std::nullopt;
  return measure_failed_link({apart, context.probes, context.options}, link, log);
}

/// A link died in the way that nvlink does on some overflows.
bool linker_crashed(const Invocation& command, const ToolchainLog& log, const Exit& exit) {
  return command.phase != Phase::compile && (log.crashed || exit.by_arithmetic_fault());
}

std::optional<ModuleCollector> measure_overflow(const Context& context, const Invocation& command,
                                                const ToolchainLog& log) {
  if (first_error(log) == nullptr && !log.crashed) return std::nullopt;
  if (command.sources.empty()) return measure_failed_link(context, command, log);
  if (command.phase == Phase::compile && command.sources.size() == 1)
    return measure_failed_compile(context, command, command.sources.front(), log);
  if (!command.is_cuda() || command.barred) return std::nullopt;
  return measure_failed_sources(context, command, log);
}

Note toolchains_words(const Roots& roots, const Invocation& command, const ToolchainLog& log) {
  constexpr std::size_t most_lines = 8;
  constexpr std::size_t longest = 400;
  std::string what = command.phase == Phase::device_link ? "the device link" : "the link";
  if (command.phase == Phase::compile && !command.sources.empty())
    what = "compiling " + to_text(roots.stored(command.sources.front()));
  std::string text = formatted("not measured, because {} failed", what);
  for (std::size_t i = 0; i < std::min(log.errors.size(), most_lines); ++i)
    text += "\n" + (log.errors[i].size() > longest
                        ? log.errors[i].substr(0, log.errors[i].find(' ', longest))
                        : log.errors[i]);
  if (log.errors.size() > most_lines) text += "\n...";
  return {{}, log.errors.empty() ? text + "\nIt printed no error." : text};
}

}  // namespace

ModuleCollector measure_failure(const Context& context, const Invocation& command,
                                const ToolchainLog& log, const Exit& exit) {
  ToolchainLog known = log;
  known.crashed = linker_crashed(command, log, exit);
  ModuleCollector collector = measure_overflow(context, command, known).value_or(ModuleCollector{});
  collector.complete = false;
  collector.failures.push_back({command, known, std::make_shared<const Build>(context.build)});
  if (collector.modules.empty())
    collector.warnings.push_back(toolchains_words(context.build.roots(), command, log));
  return collector;
}

}  // namespace cuda_budget
