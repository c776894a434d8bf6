// A mark is lines of `<key> <state> [<path>]`, where a state is a checksum.
#include "gate/marks.hpp"

#include <set>

#include <fmt/format.h>

#include "os/console.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

std::string state_of(const Path& file) { return checksum(file_state(file)); }

std::string state_of_verdict(const Plan& plan) {
  return checksum(plan.checksum + " " CUDA_BUDGET_VERSION " " + file_state(plan.paths.report()));
}

std::string as_make_spells_it(const Path& file) {
  return replace_all(replace_all(replace_all(file.string(), " ", "\\ "), "#", "\\#"), "$", "$$");
}

}  // namespace

Mark read_mark(const Plan& plan) {
  const Path file = plan.paths.checked_mark();
  const std::string text = is_file(file) ? read_file(file) : "";
  Mark mark;
  if (!text.ends_with("\nend\n")) return mark;
  mark.inputs_hold = mark.figures_hold = mark.verdict_holds = true;
  for (const auto line : split(text, '\n')) {
    const std::string_view state = between(line, " ", " ").value_or("");
    const auto take = [&](std::string_view key, std::vector<Path>& files, bool& holds) {
      if (!line.starts_with(key) || state.empty()) return;
      holds &= state_of(files.emplace_back(line.substr(key.size() + state.size() + 1))) == state;
    };
    take("input ", mark.basis.inputs, mark.inputs_hold);
    take("library ", mark.basis.shared_libraries, mark.figures_hold);
    take("baseline ", mark.basis.baselines, mark.verdict_holds);
    if (line.starts_with("code ")) mark.basis.linked_code = state;
    if (line.starts_with("verdict ")) {
      mark.verdict_holds &= state == state_of_verdict(plan);
      mark.passed = line.ends_with(" passed");
    }
  }
  mark.figures_hold &= mark.inputs_hold;
  mark.verdict_holds &= mark.figures_hold;
  return mark;
}

void write_mark(const Plan& plan, const Basis& basis, bool passed) {
  std::string text =
      fmt::format("verdict {} {}\n", state_of_verdict(plan), passed ? "passed" : "open");
  if (basis.linked_code) text += fmt::format("code {} \n", *basis.linked_code);
  const auto add = [&](std::string_view key, const std::vector<Path>& files) {
    for (const Path& file : files)
      text += fmt::format("{} {} {}\n", key, state_of(file), file.string());
  };
  add("input", basis.inputs);
  add("library", basis.shared_libraries);
  add("baseline", basis.baselines);
  write_atomically(plan.paths.checked_mark(), text + "end\n");
}

bool is_checked(const Plan& plan) {
  const Mark mark = read_mark(plan);
  return mark.verdict_holds && mark.passed;
}

void mark_unchecked(const Plan& plan) {
  discard_file(plan.paths.checked_mark());
  discard_file(plan.stamp().file());
}

void write_stamp(const StampPaths& stamp, const std::vector<Plan>& plans) {
  std::set<Path> files;
  for (const Plan& plan : plans) {
    const Basis basis = read_mark(plan).basis;
    files.insert(basis.shared_libraries.begin(), basis.shared_libraries.end());
    files.insert(basis.baselines.begin(), basis.baselines.end());
  }
  std::string rule = as_make_spells_it(stamp.file()) + ": " + as_make_spells_it(stamp.subject());
  for (const Path& file : files) rule += " " + as_make_spells_it(file);
  try {
    write_atomically(stamp.dependencies(), rule + "\n");
  } catch (const Error& error) {
    print_warning(error.what());
  }
  write_atomically(stamp.file(), "");
}

}  // namespace cuda_budget
