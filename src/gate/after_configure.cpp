// CMake writes configured.txt as a line of the configurations, and then the start of each target's
// plan, with its generator expressions as they were written.
#include "gate/after_configure.hpp"

#include <algorithm>
#include <map>

#include "budget/written_rule.hpp"
#include "gate/publish.hpp"
#include "gate/store.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

std::map<std::string, Plan> plans_by_name(std::string_view text, const Path& file) {
  constexpr std::string_view last_line = "\nend\n";
  std::map<std::string, Plan> plans;
  for (auto end = text.find(last_line); end != std::string_view::npos; end = text.find(last_line)) {
    const Plan plan = parse_plan(text.substr(0, end + last_line.size()), file);
    plans[plan.name] = plan;
    text.remove_prefix(end + last_line.size());
  }
  return plans;
}

/// CMake has asked about only one of the rules that differ in nothing but their numbers.
bool has_good_rules(const Plan& plan) {
  return std::ranges::all_of(plan.calls, [&](const PlannedCall& call) {
    try {
      check_written_rule(join(call.arguments, ";") + ";");
      return true;
    } catch (const Error& error) {
      print_stop(plan.name, {}, note_of(RuleError(place_of(call, {}), error.what())),
                 Severity::error);
      return false;
    }
  });
}

/// Neither `--target app` nor `cmake --install` runs a target's rule. So when its limits change, an
/// executable is removed, and its next host link checks it. So is a library that the default build
/// may not check. Any other is left, since making it again would repeat the device links that use
/// it.
void remove_if_rules_changed(const Plan& before, const Plan& now) {
  const bool are_the_same =
      before.mode == now.mode &&
      std::ranges::equal(before.calls, now.calls, {}, &PlannedCall::written, &PlannedCall::written);
  const bool has_no_code = before.coverage != Coverage::required &&
                           !is_file(before.paths.report()) && is_checked(before);
  if (are_the_same || now.mode != Mode::error || has_no_code ||
      (before.in_all && before.type != TargetType::executable))
    return;
  const std::vector<Path> outputs =
      before.file ? std::vector{*before.file} : before.as_target().objects;
  if (!outputs.empty()) remove_file(outputs.front());
}

void update_target(const Plan& before, const Plan& now) {
  // In a copy of a build folder, the old plans name the files of the original.
  if (before.roots.build != before.paths.state().build()) return;
  remove_if_rules_changed(before, now);
  // Ninja remembers the shared libraries that a stamp depended on, and would build one that is no
  // longer linked. It forgets them if the stamp is newer than that memory.
  if (is_file(before.paths.stamp()) && !read_receipt(before).basis.shared_libraries.empty())
    write_atomically(before.paths.stamp(), "");
}

}  // namespace

bool after_configure(const StatePaths& state) {
  seal(state);
  const std::string text = read_cmake_output(state.configured());
  const std::string_view configs = std::string_view(text).substr(0, text.find('\n'));
  const auto plans =
      plans_by_name(std::string_view(text).substr(configs.size() + 1), state.configured());
  if (!std::ranges::all_of(plans, [](const auto& entry) { return has_good_rules(entry.second); }))
    return false;
  for (const Path& folder : list_folder(state.folder()))
    discard_file(StatePaths::summary_stamp(folder));
  for (const Path& file : plan_files(state)) {
    const auto now = plans.find(file.stem());
    if (now == plans.end() ||
        !is_among(file.parent_path().filename().string(), split(configs, ';'))) {
      for (const Path& stale : TargetPaths(file).all()) discard_file(stale);
      discard_file(state.index());
      continue;
    }
    try {
      update_target(read_plan(file), now->second);
    } catch (const Error& error) {
      trace("a target's files were left as they are: {}", error.what());
    }
  }
  // Without the launcher nothing keeps these current, and a link's command would be taken on trust.
  if (plans.empty() || !plans.begin()->second.hooks) {
    for (const Path& target : list_folder(state.all_links())) {
      for (const Path& record : list_folder(target)) remove_file(record);
    }
  }
  return true;
}

}  // namespace cuda_budget
