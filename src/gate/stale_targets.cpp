#include "gate/stale_targets.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "project/build_tool.hpp"

namespace cuda_budget {
namespace {

/// Knows which of one configuration's built targets each link really takes.
class LinkGraph {
 public:
  explicit LinkGraph(const std::vector<const BuildTarget*>& built) {
    std::multimap<Path, std::string> makers;
    for (const BuildTarget* target : built) {
      if (target->file) makers.emplace(real_path(*target->file), target->name);
      for (const Path& object : target->objects) makers.emplace(real_path(object), target->name);
    }
    for (const BuildTarget* target : built) {
      const auto& link = target->link;
      if (is_file(target->file.value_or(Path())) && (link || target->is_archive))
        known_.insert(target->name);
      for (const Path& input : link ? link->input_files() : std::vector<Path>{}) {
        for (auto [maker, end] = makers.equal_range(real_path(input)); maker != end; ++maker)
          takes_[target->name].insert(maker->second);
      }
    }
  }

  /// Returns the target and the libraries that its link takes, also through other links. It returns
  /// nothing if only the plan can tell, because the target has no file or no known link.
  [[nodiscard]] std::optional<std::set<std::string>> linked_into(const Plan& plan) const {
    if (plan.type == TargetType::object_library) return std::set{plan.target};
    if (!known_.contains(plan.target)) return std::nullopt;
    std::set<std::string> names{plan.target};
    for (Words open{plan.target}; !open.empty();) {
      const auto taken = takes_.find(open.back());
      open.pop_back();
      if (taken == takes_.end()) continue;
      for (const std::string& name : taken->second) {
        if (names.insert(name).second) open.push_back(name);
      }
    }
    return names;
  }

 private:
  std::set<std::string> known_;
  std::map<std::string, std::set<std::string>> takes_;
};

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
    std::map<std::string, LinkGraph> graphs;
    for (const Plan& plan : plans) {
      Words stale = plan.libraries;
      std::erase_if(
          stale, [&](const std::string& name) { return !pending.contains({plan.config, name}); });
      if (stale.empty()) continue;
      const LinkGraph& graph = graphs.try_emplace(plan.config, built[plan.config]).first->second;
      const std::set<std::string> taken =
          graph.linked_into(plan).value_or(std::set(stale.begin(), stale.end()));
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
