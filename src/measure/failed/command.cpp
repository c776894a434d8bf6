#include "measure/failed/command.hpp"

#include "compiler/side_commands.hpp"
#include "measure/failed/compile.hpp"
#include "measure/failed/modelled_link.hpp"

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

}  // namespace

bool linker_crashed(const Invocation& command, const ToolchainLog& log, const Exit& exit) {
  return command.phase != Phase::compile && (log.crashed || exit.by_arithmetic_fault());
}

std::optional<ModuleCollector> measure_failure(const Context& context, const Invocation& command,
                                               const ToolchainLog& log, const Exit& exit) {
  ToolchainLog known = log;
  known.crashed = linker_crashed(command, log, exit);
  if (first_error(known) == nullptr && !known.crashed) return std::nullopt;
  std::optional<ModuleCollector> collector;
  if (command.sources.empty()) {
    collector = measure_failed_link(context, command, known);
  } else if (command.phase == Phase::compile && command.sources.size() == 1) {
    collector = measure_failed_compile(context, command, command.sources.front(), known);
  } else if (command.is_cuda() && !command.barred) {
    collector = measure_failed_sources(context, command, known);
  }
  if (collector) collector->complete = false;
  return collector;
}

}  // namespace cuda_budget
