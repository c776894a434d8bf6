#include "compiler/log_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/perf_warnings.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view ptxas_info = "ptxas info    : ";

std::optional<Size> number_before(std::string_view line, std::string_view words) {
  const auto end = line.find(words);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view head = line.substr(0, end);
  const auto number = parse_number(head.substr(head.find_last_of(" (") + 1));
  return number && *number <= limits::declared_bytes ? number : std::nullopt;
}

std::optional<Size> number_after(std::string_view line, std::string_view words) {
  const auto start = line.find(words);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view rest = line.substr(start + words.size());
  return number_before(std::string(rest.substr(0, rest.find(' '))) + "|", "|");
}

/// Whether the start of a line leaves open that it is one of ptxas's verbose lines.
bool may_become_verbose(std::string_view start) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"ptxas ", "    "},
      [&](auto head) { return start.starts_with(head) || head.starts_with(start); });
}

bool reads_like_an_error(std::string_view line) {
  constexpr auto words =
      std::to_array<std::string_view>({"error", "fatal", "undefined reference",
                                       "multiple definition", "Size does not match", "ld: "});
  return std::ranges::any_of(words, [&](auto word) { return contains(line, word); }) &&
         !contains(line, ": warning") && !line.starts_with(' ');
}

std::optional<ToolchainMessage> parse_overflowed_parameters(std::string_view line) {
  if (!contains(line, "Formal parameter space overflowed")) return std::nullopt;
  ToolchainMessage message;
  message.resource = Resource::params;
  message.used = number_before(line, " bytes required");
  message.limit = number_before(line, " bytes allowed");
  if (contains(line, " in function ")) message.kernel = line.substr(line.rfind(' ') + 1);
  if (const auto place = line.find("): "); place != std::string_view::npos) {
    const auto open = line.rfind('(', place);
    const auto number = open == std::string_view::npos
                            ? std::nullopt
                            : parse_number(line.substr(open + 1, place - open - 1));
    if (number) message.at = Location{std::string(line.substr(0, open)), number};
  }
  return message;
}

std::optional<ToolchainMessage> parse_tool_message(std::string_view line) {
  if (!line.starts_with("ptxas ") && !line.starts_with("nvlink ")) return std::nullopt;
  ToolchainMessage message;
  const bool warning = contains(line.substr(0, line.find(':')), "warning");
  message.severity = warning ? Severity::warning : Severity::error;
  message.used = number_before(line, " bytes, ");
  message.limit = number_before(line, " max)");
  if (contains(line, "uses too much global constant data")) {
    message.resource = Resource::cmem;
  } else if (contains(line, "uses too much shared data")) {
    message.resource = Resource::smem;
  } else if (contains(line, "uses too much parameter space")) {
    message.resource = Resource::params;
  } else if (contains(line, "too much data for compiler-generated constants")) {
    message.resource = Resource::literals;
    message.limit = hardware::constant_bank;
  } else if (contains(line, "with max regcount of") && contains(line, "calls function")) {
    message.resource = Resource::regs;
    message.callee = between(line, "calls function '", "'");
    message.limit = number_after(line, "with max regcount of ");
    message.used = number_after(line, "' with regcount of ");
  } else if (contains(line, "Stack size for") &&
             contains(line, "cannot be statically determined")) {
    message.resource = Resource::stack;
  } else {
    return std::nullopt;
  }
  if (const auto kernel = between(line, "function '", "'")) message.kernel = *kernel;
  message.arch = Arch::parse(between(line, "(target: ", ")").value_or(""));
  return message;
}

}  // namespace

std::string LogReader::feed(std::string_view chunk) {
  constexpr std::size_t longest_line = 4 * limits::name_bytes;
  std::string printable;
  while (!chunk.empty()) {
    const std::size_t end = std::min(chunk.find('\n'), chunk.size() - 1) + 1;
    line_ += chunk.substr(0, end);
    chunk.remove_prefix(end);
    if (line_.ends_with('\n') || line_.size() > longest_line) end_line(printable);
  }
  if (!hide_verbose_ || !may_become_verbose(line_)) {
    printable.append(line_, printed_);
    printed_ = line_.size();
  }
  return printable;
}

std::string LogReader::finish() {
  std::string printable;
  end_line(printable);
  return printable;
}

void LogReader::end_line(std::string& printable) {
  const std::string_view line =
      std::string_view(line_).substr(0, line_.find_last_not_of("\r\n") + 1);
  const bool verbose = read_verbose(line);
  if (!verbose) read_message(line);
  if (!verbose || !hide_verbose_) printable.append(line_, printed_);
  line_.clear();
  printed_ = 0;
}

PtxasRun& LogReader::current_run() {
  return log_.runs.empty() ? log_.runs.emplace_back() : log_.runs.back();
}

bool LogReader::read_verbose(std::string_view line) {
  // An LTO link for several architectures ends this line with "(target: sm_80)".
  if (contains(line, " bytes spill loads") && contains(line, " bytes stack frame") &&
      may_become_verbose(line) && !log_.runs.empty() && !current_run().functions.empty()) {
    // With spills to shared memory, ptxas can print negative figures. Those stay unknown.
    LoggedFunction& function = current_run().functions.back();
    function.frame = number_before(line, " bytes stack frame");
    function.spill_stores = number_before(line, " bytes spill stores");
    function.spill_loads = number_before(line, " bytes spill loads");
    return true;
  }
  if (!line.starts_with(ptxas_info)) return false;
  const std::string_view text = line.substr(ptxas_info.size());
  constexpr std::string_view properties = "Function properties for ";
  if (number_before(text, " bytes gmem")) {
    log_.runs.emplace_back().perf_warnings = std::exchange(perf_warnings_, {});
    kernel_.clear();
  } else if (text.starts_with("Compiling entry function '")) {
    kernel_ = between(text, "'", "'").value_or("");
    current_run().arch = Arch::parse(between(text, "' for '", "'").value_or(""));
    for (; first_without_arch_ < log_.messages.size(); ++first_without_arch_) {
      auto& arch = log_.messages[first_without_arch_].arch;
      if (!arch) arch = current_run().arch;
    }
  } else if (text.starts_with(properties)) {
    LoggedFunction& function = current_run().functions.emplace_back();
    function.mangled = text.substr(properties.size());
    if (function.mangled != kernel_) function.under = kernel_;
  } else if (text.starts_with("Used ")) {
    if (current_run().functions.empty()) return true;
    LoggedFunction& function = current_run().functions.back();
    function.registers = number_before(text, " registers");
    function.shared = number_before(text, " bytes smem").value_or(0);
  } else {
    // Other `info` lines, such as those on lost performance, are printed without -v too.
    return text.starts_with("Compile time = ") || text.starts_with("Overriding ");
  }
  return true;
}

void LogReader::read_message(std::string_view line) {
  constexpr std::size_t most_errors = 200;
  if (log_.errors.size() < most_errors && reads_like_an_error(line)) log_.errors.emplace_back(line);
  if (line.starts_with("Floating point exception") || contains(line, "died due to signal 8")) {
    log_.crashed = true;
  }
  if (auto warning = parse_perf_warning(line);
      warning && perf_warnings_.size() < limits::toolchain_messages) {
    perf_warnings_.push_back(std::move(*warning));
  }
  // As GNU ld, gold, and lld or mold put it.
  log_.out_of_reach |= contains(line, "relocation truncated to fit") ||
                       contains(line, "failed to convert GOTPCREL relocation") ||
                       contains(line, "relocation overflow") ||
                       (contains(line, "relocation R_") && contains(line, " out of range"));
  auto message = parse_tool_message(line);
  if (!message) message = parse_promoted_warning(line);
  if (!message) message = parse_overflowed_parameters(line);
  if (!message || log_.messages.size() >= limits::toolchain_messages) return;
  log_.messages.push_back(std::move(*message));
  if (!line.starts_with("ptxas ")) first_without_arch_ = log_.messages.size();
}

}  // namespace cuda_budget
