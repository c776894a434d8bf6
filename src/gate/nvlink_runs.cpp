#include "gate/nvlink_runs.hpp"

#include "compiler/device_linker.hpp"
#include "gate/plan.hpp"

namespace cuda_budget {
namespace {

/// Names the link and what it failed on. The file has the time after this.
std::string kind_of_failure(const Outcome& outcome) {
  std::string text = packed_object_of(outcome.command.linked_file()).string();
  for (const Resource resource : failed_resources(outcome.log))
    text += formatted(" {}", info(resource).keyword);
  return text + "\n";
}

Size ticks_of(std::chrono::system_clock::time_point time) {
  return static_cast<Size>(time.time_since_epoch().count());
}

}  // namespace

std::string target_of(const Wiring& wiring, const Invocation& command) {
  if (!wiring.target.empty() || !wiring.state || !command.output) return wiring.target;
  // The cubin lies in `<target>.dir`, or in a folder of that for its configuration.
  const Path folder = command.output->parent_path();
  for (const Path& named : {folder, folder.parent_path()}) {
    if (named.extension() == ".dir") return named.stem().string();
  }
  // With short paths, only the objects beside it can tell.
  for (const Plan& plan : read_plans(*wiring.state)) {
    for (const auto& [object, target] : plan.objects) {
      if (object.parent_path() == folder) return target;
    }
  }
  return {};
}

Invocation whole_link_of(const Build& build, const Invocation& command) {
  if (command.driver != Driver::nvlink) return command;
  const auto link = build.link_of(packed_object_of(command.linked_file()));
  return link && link->record.command ? build.parse(*link->record.command) : command;
}

FailureTurn::FailureTurn(const StatePaths& state, const std::string& target, const Outcome& outcome)
    : outcome_(&outcome), file_(state.explained_link(target)) {
  if (outcome.command.driver != Driver::nvlink) return;
  std::filesystem::create_directories(file_.parent_path());
  lock_.emplace(Path(file_).replace_extension(".lock"));
}

bool FailureTurn::is_explained() const {
  if (!lock_ || !is_file(file_)) return false;
  const std::string text = read_file(file_);
  const std::string kind = kind_of_failure(*outcome_);
  return text.starts_with(kind) &&
         parse_number(text.substr(kind.size())) > ticks_of(outcome_->started);
}

void FailureTurn::set_explained() const {
  if (!lock_) return;
  const Size now = ticks_of(std::chrono::system_clock::now());
  write_atomically(file_, kind_of_failure(*outcome_) + std::to_string(now));
}

}  // namespace cuda_budget
