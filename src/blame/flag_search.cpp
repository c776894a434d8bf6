#include "blame/flag_search.hpp"

#include <algorithm>
#include <cmath>

#include "compare/snapshot.hpp"
#include "compiler/flags.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string_view name_part(std::string_view flag) { return flag.substr(0, flag.find('=')); }

bool can_be_undone(const FlagEdit& edit) {
  return can_be_tried(edit.was) && can_be_tried(edit.now);
}

Variant undoing(const std::vector<FlagEdit>& edits, const Subset& some) {
  Variant variant;
  for (const std::size_t i : some) {
    if (!edits[i].now.empty()) variant.flags.push_back({edits[i].now, false});
    if (!edits[i].was.empty()) variant.flags.push_back({edits[i].was, true});
  }
  return variant;
}

}  // namespace

std::vector<FlagEdit> flag_edits(const Words& before, const Words& now, bool is_of_baseline) {
  std::vector<FlagEdit> edits;
  Words dropped = before;
  for (const std::string& flag : now) {
    const std::string stored = is_of_baseline ? portable_flag(flag) : flag;
    std::erase(dropped, stored);
    if (!stored.empty() && !is_among(stored, before)) edits.push_back({{}, flag});
  }
  for (const std::string& flag : dropped) {
    const auto same = std::ranges::find_if(edits, [&](const FlagEdit& edit) {
      return edit.was.empty() && name_part(edit.now) == name_part(flag);
    });
    (same != edits.end() ? *same : edits.emplace_back()).was = flag;
  }
  return edits;
}

SubsetTrial trial_of(const Meter& meter, const Reading& without, const Reading& whole,
                     const Reading& part) {
  // Changes that have nothing to do with the growth often move a figure by a register or two.
  constexpr double slack = 0.1;
  if (part.kind == Reading::Kind::not_run) return SubsetTrial::not_run;
  const std::optional<double> reached = meter.badness(part);
  if (!reached) return SubsetTrial::does_not_build;
  const double from = meter.badness(without).value_or(0);
  const double to = meter.badness(whole).value_or(0);
  const bool goes_as_far = (*reached - from) / (to - from) >= 1 - slack;
  return goes_as_far && (*reached > meter.limit()) == (to > meter.limit()) ? SubsetTrial::has_effect
                                                                           : SubsetTrial::no_effect;
}

void search_flags(Meter& meter, const Snapshot& earlier, bool is_baseline,
                  const std::function<bool()>& may_go_on, Blame& blame) {
  if (!earlier.flags.contains({})) return;
  const auto edits_of = [&](const Meter::Source& source) {
    const auto own = earlier.flags.find(portable_source(source.unit));
    return flag_edits(own != earlier.flags.end() ? own->second : earlier.flags.at({}),
                      flags_of(source.compile->invocation), is_baseline);
  };
  const auto changed = std::ranges::find_if(
      meter.sources(), [&](const Meter::Source& source) { return !edits_of(source).empty(); });
  if (changed == meter.sources().end()) return;
  const std::vector<FlagEdit> all = edits_of(*changed);
  std::vector<FlagEdit> edits;
  Subset every;
  for (const FlagEdit& edit : all) {
    if (can_be_undone(edit)) {
      every.push_back(edits.size());
      edits.push_back(edit);
    } else {
      blame.untried_flags.push_back(edit.was.empty() ? edit.now : std::string(name_part(edit.was)));
    }
  }
  if (edits.empty()) return;
  std::map<Subset, Reading> readings;
  const auto read = [&](const Subset& some) -> const Reading& {
    if (readings.contains(some)) return readings.at(some);
    const auto is_alike = [&](const Meter::Source& source) { return edits_of(source) == all; };
    return readings[some] = may_go_on() ? meter.read(undoing(edits, some), is_alike)
                                        : Reading{Reading::Kind::not_run};
  };
  // Today's sources may need one of today's flags, such as a new include path.
  if (read(every).kind == Reading::Kind::does_not_build) {
    std::erase_if(every, [&](std::size_t i) { return !meter.badness(read({i})); });
    if (every.empty()) return;
  }
  const Reading& whole = read(every);
  if (!meter.badness(whole) || meter.badness(whole) >= meter.badness(meter.today())) return;
  const auto chosen = [&](Subset some) {
    for (std::size_t& i : some) i = every[i];
    return some;
  };
  const std::optional<Subset> least = least_subset(every.size(), [&](const Subset& some) {
    return trial_of(meter, meter.today(), whole, read(chosen(some)));
  });
  if (!least) return;
  const Reading& before = read(chosen(*least));
  for (const std::size_t i : chosen(*least)) {
    blame.culprits.push_back({.kind = CulpritKind::flag,
                              .removed = edits[i].was,
                              .added = edits[i].now,
                              .before = before.amount,
                              .after = meter.today().amount,
                              .adds_kernel = before.kind == Reading::Kind::no_kernel});
  }
  blame.earlier = undoing(edits, chosen(*least));
  blame.earlier_kernel = before.kernel;
}

}  // namespace cuda_budget
