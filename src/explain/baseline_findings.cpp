#include "explain/baseline_findings.hpp"

#include <algorithm>

#include "compare/diff.hpp"
#include "explain/changes.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

template <class Subject>
std::string nonzero_figures(const Subject& subject) {
  Words parts;
  for (const ResourceInfo& resource : resources()) {
    const Figure figure = figure_of(subject, resource.id);
    if (resource.guarded_by_default() && (figure.unbounded || figure.value > 0U))
      parts.push_back(formatted("{} {}", resource.noun, to_text(figure)));
  }
  return join(parts, "; ");
}

/// Returns the user's own line. A further copy comes from the file that now includes the header.
std::optional<Location> place_of_change(const Bank& bank, const SymbolChange& change) {
  std::optional<Location> file;
  std::optional<Location> line;
  for (const Symbol& symbol : bank.symbols) {
    if (!is_about(change, symbol)) continue;
    const bool is_new = is_among(portable_source(symbol.origin), change.new_sources);
    if (change.change == Change::more_copies && is_new)
      return symbol.included_at ? symbol.included_at : symbol.origin.source;
    if (!file || is_new) file = symbol.origin.source;
    if (!line) line = symbol.origin.toolkit ? symbol.included_at : symbol.declared_at;
  }
  return line ? line : file;
}

}  // namespace

void word_newcomer(const Cause& cause, Finding& finding) {
  const auto [violation, module, kernel] = cause.lead();
  finding.resource.reset();
  std::string subject = "the device link";
  std::optional<Location> place;
  if (kernel != nullptr) {
    subject = formatted("kernel '{}'", shortened(kernel->name));
    finding.summary = nonzero_figures(*kernel);
    place = kernel->declared_at ? kernel->declared_at : kernel->origin.source;
  } else if (module != nullptr) {
    if (!module->part.is_own_link()) subject = "module " + to_text(module->part);
    finding.summary = nonzero_figures(*module);
    if (module->units.size() == 1) place = module->units.front().origin.source;
  }
  finding.headline =
      formatted("{} is not in the baseline [NO_NEW, {}]", subject, join(finding.archs, " "));
  if (place) finding.notes.push_back({place, "it comes from here."});
}

std::string drop_headline(const Violation& violation, const std::string& kernel) {
  const Resource resource = violation.resource;
  return formatted("{} has dropped from {} to {} in {}", kernel,
                   amount_text(resource, violation.baseline.value_or(0)),
                   amount_with_unit(resource, violation.used.value_or(0)),
                   resource == Resource::threads ? "its largest block" : "occupancy");
}

std::optional<Note> bank_change_note(const Report& report, const Module& module,
                                     Resource resource) {
  const ModuleChange* changes = change_of(report.history, module);
  if (changes == nullptr || !report.history) return std::nullopt;
  // The largest growth comes first.
  const auto change = std::ranges::find_if(changes->symbols, [&](const SymbolChange& one) {
    return one.resource == resource && one.name != tag_objects;
  });
  if (change == changes->symbols.end() || change->bytes_after <= change->bytes_before)
    return std::nullopt;
  return Note{
      place_of_change(bank_of(module, resource), *change),
      formatted("since the {}, '{}' adds {} ({}).", to_text(report.history->before),
                shortened(change->name),
                counted(change->bytes_after - change->bytes_before, "byte"), describe(*change))};
}

void put_changes_first(std::vector<Advice>& advice, const ModuleChange* changes,
                       Resource resource) {
  std::stable_partition(advice.begin(), advice.end(), [&](const Advice& one) {
    return growth_of(changes, resource, one.subject) != nullptr;
  });
}

}  // namespace cuda_budget
