// `cuda-budget fix` and `cuda-budget blame`: the two searches that the user asks for.
#include "budget/size_limits.hpp"
#include "cli/commands.hpp"

#include <algorithm>

#include "cli/criteria.hpp"
#include "cli/output.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "probe/causes.hpp"
#include "source/patch.hpp"
#include "stored/where_fields.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_failure(const Violation& violation) {
  const bool is_unasked_warning =
      violation.authority == Authority::toolchain && violation.severity == Severity::warning;
  return violation.breach != Breach::near && violation.breach != Breach::may_be_low &&
         !is_unasked_warning;
}

Report search_inputs(Request request, const std::vector<Words>& calls) {
  auto [criteria, are_explicit] = rules_for(request, calls);
  request.inputs.with_budgets = !are_explicit;
  request.inputs.measuring.size_detail = size_detail_for(criteria.rules);
  ScratchRunner probes(probe_settings_for(request.inputs));
  Input input = read_inputs(request.inputs, probes);
  if (Report* report = std::get_if<Report>(&input)) {
    if (report->roots.source.empty() && !is_folder(request.inputs.paths.front()))
      fail(
          "a saved report has no commands to experiment with. Give the build folder or the "
          "objects");
    return std::move(*report);
  }
  return judged(narrowed_for_rules(std::get<Measured>(std::move(input)), request, calls), criteria,
                request, probes);
}

Report searched(const Request& request, const std::vector<Words>& calls) {
  Report report = search_inputs(request, calls);
  if (report.modules.empty())
    fail("no device code seen in {}. Build it first", join(request.inputs.paths, ", "));
  write_report(request, report, {}, "Nothing is over budget.\n");
  return report;
}

/// Returns what the user must allow before the fix is applied.
Words permissions_needed(const Fix& fix, const Words& allowed) {
  Words needed;
  if (fix.effect != Effect::same)
    needed.emplace_back(name_of(fix.effect.value_or(Effect::changes_results)));
  if (fix.is_trade) needed.emplace_back("trade");
  std::erase_if(needed, [&](const std::string& word) { return is_among(word, allowed); });
  return needed;
}

/// Gathers the patches of one run, so that each file is written once and from the text that was
/// tried.
class PatchApplier {
 public:
  PatchApplier(Path root, Words allowed) : root_(std::move(root)), allowed_(std::move(allowed)) {}

  /// Returns whether one of the violation's fixes will be written.
  bool take_best_of(const Violation& violation) {
    if (std::ranges::any_of(violation.fixes,
                            [&](const Fix& fix) { return is_among(fix.patch, taken_); }))
      return true;
    std::optional<std::string> refusal;
    for (const Fix& fix : violation.fixes) {
      if (fix.patch.empty() || !fix.breaks.empty() || fix.judged_alone) continue;
      if (fix.newer_file)
        fail("{} has changed since the build, so nothing was applied. Build again first",
             *fix.newer_file);
      const Words needed = permissions_needed(fix, allowed_);
      if (!needed.empty()) {
        refusal = refusal.value_or(formatted("{} is left to you. To make it, add --allow {}",
                                             fix.change, join(needed, ",")));
      } else if (edited_kernels_.contains(violation.mangled) || !add(fix)) {
        refusal =
            formatted("{} was not tried beside another edit of this run. Build, and run this again",
                      fix.change);
        break;
      } else {
        if (violation.mangled) edited_kernels_.insert(violation.mangled);
        return true;
      }
    }
    if (refusal) add_once(refusals_, *refusal);
    return false;
  }

  void write() const {
    for (const auto& [file, edits] : edits_)
      rewrite_atomically(file, edited(read_file(file), edits));
    for (const std::string& change : changes_) print_notice("applied: " + change);
    for (const std::string& refusal : refusals_) print_notice("not applied: " + refusal);
  }

 private:
  /// Returns false if the patch touches lines that another has changed.
  bool add(const Fix& fix) {
    std::vector<Edit> fresh;
    for (const ChangedLines& change : changes_in(fix.patch)) {
      const Path file = root_ / change.file;
      const Edit edit = edit_for(change, file, read_file(file));
      const auto known = edits_.find(file);
      const auto touches = [&](const Edit& other) {
        return other.begin <= edit.end && edit.begin <= other.end;
      };
      if (known != edits_.end() && std::ranges::any_of(known->second, touches)) return false;
      fresh.push_back(edit);
    }
    for (const Edit& edit : fresh) edits_[edit.file].push_back(edit);
    taken_.push_back(fix.patch);
    changes_.push_back(fix.change);
    return true;
  }

  Path root_;
  Words allowed_;
  std::map<Path, std::vector<Edit>> edits_;
  std::set<std::optional<std::string>> edited_kernels_;
  Words taken_;
  Words changes_;
  Words refusals_;
};

}  // namespace

int run_fix(Request request, const std::vector<Words>& calls, const Applying& applying) {
  request.inputs.search.is_wide = true;
  const Report report = searched(request, calls);
  PatchApplier applier(report.roots.source, applying.allowed);
  bool is_done = report.errors.empty();
  for (const Violation& violation : report.violations) {
    if (!is_failure(violation)) continue;
    const bool has_answer =
        std::ranges::any_of(violation.fixes, [](const Fix& fix) { return fix.breaks.empty(); });
    is_done &= applying.applies ? applier.take_best_of(violation) : has_answer;
  }
  applier.write();
  return is_done ? exit_ok : exit_violation;
}

int run_blame(Request request, const std::vector<Words>& calls) {
  request.inputs.search.blame = Blamer::Effort::whole;
  const Report report = searched(request, calls);
  const auto is_answered = [](const Cause& cause) {
    return !is_failure(*cause.lead().violation) || !cause.lead().violation->culprits.empty();
  };
  return report.errors.empty() &&
                 std::ranges::all_of(causes_of(report.modules, report.violations), is_answered)
             ? exit_ok
             : exit_violation;
}

}  // namespace cuda_budget
