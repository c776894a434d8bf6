#include "compiler/perf_warnings.hpp"

#include "support/limits.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// Moves the name that follows `before` from the warning's text to its `function`.
void take_function(PerfWarning& warning, std::string_view before) {
  const auto start = warning.text.find(before);
  if (start == std::string::npos) return;
  std::size_t end = start + before.size();
  while (end < warning.text.size() && is_name_char(warning.text[end])) ++end;
  warning.function = warning.text.substr(start + before.size(), end - start - before.size());
  if (before.ends_with('\'') && end < warning.text.size()) ++end;
  warning.text.erase(start, end - start);
}

}  // namespace

std::optional<PerfWarning> parse_perf_warning(std::string_view line) {
  constexpr std::string_view loss = "Potential Performance Loss: ";
  if (!line.starts_with("ptxas ") || !contains(line, ": ")) return std::nullopt;
  const std::string_view said = line.substr(line.find(": ") + 2);
  PerfWarning warning{PerfWarningKind::other, std::string(said), {}};
  if (contains(said, loss)) {
    warning.text = said.substr(said.find(loss) + loss.size());
    if (contains(said, "'setmaxnreg' ignored")) warning.kind = PerfWarningKind::setmaxnreg_ignored;
    if (contains(said, "are serialized")) warning.kind = PerfWarningKind::wgmma_serialised;
    take_function(warning, " in the function '");
    take_function(warning, " in function '");
    take_function(warning, " for the function '");
  } else if (contains(said, " for entry ") && said.ends_with("will be ignored")) {
    warning.kind = contains(said, "maxnreg") ? PerfWarningKind::register_cap_ignored
                                             : PerfWarningKind::launch_bound_ignored;
    take_function(warning, " for entry ");
  } else if (said.starts_with("For entry ") && contains(said, "adjusting per thread register")) {
    warning.kind = PerfWarningKind::register_cap_ignored;
    take_function(warning, "For entry ");
  } else if (said.starts_with("Too big maxrregcount") ||
             (said.starts_with("For profile ") &&
              contains(said, "adjusting per thread register"))) {
    warning.kind = PerfWarningKind::register_cap_ignored;
  } else {
    return std::nullopt;
  }
  if (warning.text.ends_with('.')) warning.text.pop_back();
  warning.text = std::string(trim(warning.text));
  return warning;
}

std::optional<ToolchainMessage> parse_promoted_warning(std::string_view line) {
  if (!line.starts_with("ptxas error")) return std::nullopt;
  ToolchainMessage message;
  message.limit = 0;
  message.kernel = between(line, "function '", "'");
  if (contains(line, "Registers are spilled to local memory")) {
    message.resource = Resource::spills;
    message.used = parse_number(between(line, "', ", " bytes").value_or(""));
  } else if (contains(line, "Local memory used for function")) {
    message.resource = Resource::stack;
    message.used = parse_number(between(line, "size of stack frame: ", " bytes").value_or(""));
  } else if (const auto warning = parse_perf_warning(line)) {
    message.resource = Resource::perf_warnings;
    message.kernel = warning->function;
    message.used = 1;
  }
  const bool is_whole = message.kernel && message.used && *message.used <= limits::declared_bytes;
  return is_whole ? std::optional(message) : std::nullopt;
}

}  // namespace cuda_budget
