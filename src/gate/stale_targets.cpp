#include "gate/stale_targets.hpp"

#include <algorithm>
#include <set>

#include "project/build_tool.hpp"

namespace cuda_budget {
namespace {

/// Returns the target and the libraries that its link really takes, also through other links. It
/// returns nothing if only the plan can tell, because the target has no file or no known link.
std::optional<std::set<std::string>> linked_into(const Plan& plan,
                                                 const std::vector<const BuildTarget*>& built) {
  if (plan.type == TargetType::object_library) return std::set{plan.target};
  const auto own = std::ranges::find(built, plan.target, &BuildTarget::name);
  if (own == built.end() || !is_file((*own)->file.value_or(Path())) ||
      (!(*own)->link && !(*own)->is_archive))
    return std::nullopt;
  std::set<std::string> names{plan.target};
  for (std::vector<const BuildTarget*> open{*own}; !open.empty();) {
    const BuildTarget* target = open.back();
    open.pop_back();
    std::set<Path> inputs;
    if (const auto& link = target->link) {
      for (const Path& input : link->input_files()) inputs.insert(real_path(input));
    }
    for (const BuildTarget* library : built) {
      const bool is_taken = inputs.contains(real_path(library->file.value_or(Path()))) ||
                            std::ranges::any_of(library->objects, [&](const Path& object) {
                              return inputs.contains(real_path(object));
                            });
      if (is_taken && names.insert(library->name).second) open.push_back(library);
    }
  }
  return names;
}

}  // namespace

StaleTargets::StaleTargets(const Path& build, Trust trust, const std::vector<BuildTarget>& targets,
                           const std::vector<Plan>& plans)
    : was_asked_(can_ask_about_work(build, trust)) {
  std::set<std::string> feeding;
  for (const Plan& plan : plans) feeding.insert(plan.libraries.begin(), plan.libraries.end());
  std::map<std::string, std::vector<const BuildTarget*>> built;
  auto latest = std::filesystem::file_time_type::min();
  for (const BuildTarget& target : targets) {
    std::error_code absent;
    for (const Path& object : target.objects) {
      const auto made = std::filesystem::last_write_time(object, absent);
      if (made > latest) std::tie(latest, latest_config_) = std::pair(made, target.config);
    }
    // A plan also names libraries that a condition keeps out of the build.
    if (feeding.contains(target.name) &&
        (std::ranges::any_of(target.objects, is_file) || is_file(target.file.value_or(Path()))))
      built[target.config].push_back(&target);
  }
  try {
    if (must_run_cmake(build, trust)) of_all_ = "CMake's files have changed since it last finished";
    if (!was_asked_) return;
    std::map<std::pair<std::string, std::string>, std::string> pending;
    for (const auto& [config, asked] : built) {
      for (const auto& [target, reason] : pending_work(build, trust, asked))
        pending[{config, target->name}] = reason;
    }
    for (const Plan& plan : plans) {
      Words stale = plan.libraries;
      std::erase_if(
          stale, [&](const std::string& name) { return !pending.contains({plan.config, name}); });
      if (stale.empty()) continue;
      const std::set<std::string> taken =
          linked_into(plan, built[plan.config]).value_or(std::set(stale.begin(), stale.end()));
      const auto first = std::ranges::find_if(
          stale, [&](const std::string& name) { return taken.contains(name); });
      if (first != stale.end())
        reasons_[{plan.config, plan.name}] = pending.at({plan.config, *first});
    }
  } catch (const Error& error) {
    if (!of_all_) of_all_ = formatted("the build would stop with \"{}\"", error.what());
  }
}

std::optional<std::string> StaleTargets::work_left(const Report& report, const Plan& plan) const {
  if (of_all_) return of_all_;
  if (const auto reason = reasons_.find({plan.config, plan.name}); reason != reasons_.end())
    return reason->second;
  // Where a target has no limit for it to fail, such a gap has only warned.
  if (std::ranges::find(report.gaps, GapKind::not_built, &Gap::kind) != report.gaps.end())
    return "some of its files are missing or old";
  return std::nullopt;
}

void StaleTargets::add_finding(Report& report, const Plan& plan) const {
  // Only a pass can be stale. A stored failure still says why the build stopped.
  if (report.verdict == Verdict::fail) return;
  const auto reason = work_left(report, plan);
  if (!reason && was_asked_) return;
  const bool is_due = reason && plan.in_all && plan.config == latest_config_;
  const Note note{report.declared_at,
                  reason ? "its figures are not current, because " + *reason + "; build it first"
                         : "its figures may not be current. make was not asked, since this build "
                           "folder is not known to be yours. If you trust it, add --trust"};
  (is_due ? report.errors : report.warnings).push_back(note);
  report.verdict = is_due ? Verdict::fail : Verdict::warn;
  Finding& finding = *report.findings.emplace(report.findings.begin());
  finding.severity = is_due ? Severity::error : Severity::warning;
  finding.at = note.at;
  finding.headline = report.target + ": " + note.text;
}

}  // namespace cuda_budget
