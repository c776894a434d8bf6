#include "probe/fixes/bank_fixes.hpp"

#include <algorithm>

#include "edits/candidate.hpp"
#include "names/names.hpp"
#include "probe/fixes/fix_trials.hpp"
#include "source/patch.hpp"

namespace cuda_budget {
namespace {

/// Each change comes with the bytes that it should free.
using Savings = std::vector<std::pair<CodeChange, Size>>;

/// The changes for each variable whose declaration a patch can reach. Variables that no device code
/// reads come first, and then the largest.
struct BankChanges {
  Savings single_definitions;
  Savings moves;
};

BankChanges changes_for(const Module& module, const Measured& measured, Reach& reach,
                        SourceFiles& files, const Evidence& evidence) {
  std::set<Path> read;
  for (const UnitFigures& unit : module.units) {
    for (const Path& file : reach.files_of(unit.origin.unit(), module.arch)) read.insert(file);
  }
  std::vector<const Outline*> editable;
  for (const Path& file : read) {
    if (files.is_editable(file)) editable.push_back(files.outline_of(file));
  }
  std::vector<SymbolGroup> groups = group_symbols(module.constant);
  std::stable_partition(groups.begin(), groups.end(),
                        [](const SymbolGroup& group) { return group.unread(); });
  BankChanges all;
  for (const SymbolGroup& group : groups) {
    const auto found = evidence.symbols.find(key_of(group.first()));
    const auto at =
        found != evidence.symbols.end() ? found->second.declared_at : group.declared_at();
    if (!at) continue;
    const std::string name = without_template_arguments(group.first().name);
    const Location place{real_path(measured.roots.absolute(*at)).string(), at->line};
    CodeChange move = out_of_constant_memory(editable, name.substr(name.rfind(':') + 1), place);
    if (move.edits.empty()) continue;
    all.moves.emplace_back(std::move(move), group.bytes);
    const Compile* home = recorded_compile(measured, group.first().origin.unit());
    if (group.copies.size() == 1 || home == nullptr || !files.is_editable(real_path(home->source)))
      continue;
    CodeChange single = defined_once(*files.outline_of(place.file),
                                     *files.outline_of(real_path(home->source)), name, place);
    if (!single.edits.empty())
      all.single_definitions.emplace_back(std::move(single),
                                          group.bytes - (group.bytes / group.copies.size()));
  }
  return all;
}

/// Offers the first few changes, once a link shows that they are enough.
void offer_enough_of(const Savings& savings, const Cause& cause, const Measured& measured,
                     Reach& reach, Evidence& evidence) {
  const Violation* violation = cause.lead().violation;
  const Module* module = cause.lead().module;
  const double excess = violation->used.value_or(0) - violation->limit.value_or(0);
  CodeChanges changes;
  double freed = 0;
  for (const auto& [change, bytes] : savings) {
    // One declaration can hold several variables.
    const std::vector<Edit> made = edits_of(changes);
    if (std::ranges::find_first_of(change.edits, made) != change.edits.end()) continue;
    changes.push_back(change);
    freed += static_cast<double>(bytes);
    if (freed < excess) continue;
    const std::vector<Edit> edits = edits_of(changes);
    const auto consequences = reach.consequences_of({.edits = edits}, {}, nullptr);
    if (!consequences) return;
    const auto used_in = [&](const Case& each) {
      const auto changed = consequences->modules.find(each.module->id);
      return changed == consequences->modules.end() ? std::nullopt : changed->second.constant.used;
    };
    const auto fits = [&](const Case& each) {
      return used_in(each) &&
             static_cast<double>(used_in(each).value_or(0)) <= each.violation->limit;
    };
    if (!consequences->is_built || !std::ranges::all_of(cause.cases, fits)) continue;
    Fix fix;
    fix.kind = FixKind::edit;
    fix.change = describe(changes);
    fix.effect = effect_of(changes);
    fix.conditions = conditions_of(changes);
    fix.breaks = consequences->breaks;
    for (const UnitFigures& unit : module->units) {
      const Compile* compile = recorded_compile(measured, unit.origin.unit());
      std::vector<Edit> own = edits;
      std::erase_if(own, [&](const Edit& edit) {
        return !reach.files_of(unit.origin.unit(), module->arch).contains(edit.file);
      });
      if (compile != nullptr) note_newer_file(fix, own, compile->object);
    }
    fix.patch = patch_of(edits, measured.roots.source);
    for (const Case& each : cause.cases) {
      fix.constant = used_in(each);
      evidence.inquiries[inquiry_key(*each.violation)].fixes.push_back(fix);
    }
    return;
  }
}

}  // namespace

void find_bank_fix(const Cause& cause, const Measured& measured, Reach& reach, SourceFiles& files,
                   Evidence& evidence) {
  const BankChanges all = changes_for(*cause.lead().module, measured, reach, files, evidence);
  offer_enough_of(all.single_definitions, cause, measured, reach, evidence);
  offer_enough_of(all.moves, cause, measured, reach, evidence);
}

}  // namespace cuda_budget
