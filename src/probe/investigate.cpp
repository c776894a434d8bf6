#include "probe/investigate.hpp"

#include <algorithm>

#include "analysis/causes.hpp"
#include "analysis/diff.hpp"
#include "probe/declaration_finder.hpp"

namespace cuda_budget {
namespace {

/// Each row of a breakdown gets its first line before any row gets a second.
void ask_about_bank(DeclarationFinder& finder, const Module& module,
                    const std::vector<SymbolGroup>& groups) {
  constexpr std::size_t most_copies = 8;
  for (std::size_t copy = 0; copy < most_copies; ++copy) {
    for (const SymbolGroup& group : groups) {
      if (copy < group.copies.size()) finder.ask_about(*group.copies[copy], module.arch);
    }
  }
}

}  // namespace

Evidence investigate(const Measured& measured, const Judgement& judgement, ProbeRunner& probes) {
  if (judgement.verdict != Verdict::fail) return {};
  DeclarationFinder finder(measured);
  const std::vector<Cause> causes = causes_of(measured.modules, judgement.violations);
  for (std::size_t i = 0; i < std::min(causes.size(), causes_in_full); ++i) {
    const auto [violation, module, kernel] = causes[i].lead();
    if (module == nullptr || violation->severity != Severity::error ||
        violation->breach == Breach::not_measured)
      continue;
    if (kernel != nullptr) {
      finder.ask_about(*kernel, shares_of(*kernel, resource_behind(*violation)), module->arch);
    } else if (info(violation->resource).bank != nullptr) {
      ask_about_bank(finder, *module,
                     shown_groups(*module, violation->resource,
                                  change_of(judgement.history, *module), rows_shown));
    }
  }
  return std::move(finder).find(probes);
}

Evidence investigate_named(const Measured& measured, const NameFilter& is_wanted,
                           ProbeRunner& probes) {
  DeclarationFinder finder(measured);
  for (const Module& module : measured.modules) {
    for (const Resource resource : bank_resources()) {
      for (const Symbol& symbol : bank_of(module, resource).symbols) {
        if (is_wanted(symbol.name, symbol.mangled)) finder.ask_about(symbol, module.arch);
      }
    }
    for (const Kernel& kernel : module.kernels) {
      if (!is_wanted(kernel.name, kernel.mangled)) continue;
      for (const ResourceInfo& resource : resources()) {
        if (resource.shares != nullptr)
          finder.ask_about(kernel, kernel.*resource.shares, module.arch);
      }
    }
  }
  return std::move(finder).find(probes);
}

}  // namespace cuda_budget
