#include "measure/failed/rejected_ptx.hpp"

#include <algorithm>

#include "compiler/toolkit.hpp"
#include "figures/logged_figures.hpp"

namespace cuda_budget {

std::vector<Arch> archs_that_may_have_failed(const Invocation& command,
                                             const ToolchainMessage& error) {
  std::vector<Arch> archs;
  for (const CodeTarget& target : command.targets) {
    if (!error.arch || error.arch->number == target.real.number) archs.push_back(target.real);
  }
  if (archs.empty() && error.arch) archs.push_back(*error.arch);
  return archs;
}

bool shows_error(const Image& ptx, const ToolchainMessage& error) {
  if (!error.kernel) return ptx.constant.size > hardware::constant_bank;
  return std::ranges::find(ptx.functions, *error.kernel, &Function::mangled) != ptx.functions.end();
}

void add_logged_figures(Image& ptx, const Invocation& command, const ToolchainLog& log) {
  for (const PtxasRun& run : log.runs) {
    if (!run.arch || run.arch->number == ptx.arch.number) apply_figures(ptx, run);
  }
  // The log has no register counts for device functions, but this error gives the one that matters.
  for (const ToolchainMessage& message : log.messages) {
    for (Function& function : ptx.functions) {
      if (message.callee &&
          (function.mangled == message.callee || function.mangled == message.kernel)) {
        function.registers = std::max(function.registers, message.used);
      }
    }
  }
  if (!ptx.toolkit) ptx.toolkit = toolkit_version(command);
}

}  // namespace cuda_budget
