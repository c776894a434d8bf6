#include "render/sarif.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "compare/diff.hpp"
#include "explain/changes.hpp"
#include "names/names.hpp"
#include "names/short_names.hpp"
#include "names/stable_names.hpp"
#include "render/text.hpp"
#include "source/patch.hpp"
#include "stored/json.hpp"

namespace cuda_budget {
namespace {

using SarifJson = nlohmann::json;

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  if (starts_with_drive(path)) {
    uri = "file:///" + std::string(path.substr(0, 2));
    path.remove_prefix(2);
  }
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (is_name_char(c) && byte < 0x80) || c == '/' || c == '.' || c == '-';
    uri += plain ? std::string(1, c) : formatted("%{:02X}", byte);
  }
  return uri;
}

/// SARIF reads `[text](link)` and `{0}` in plain messages too.
SarifJson message_of(std::string_view text) {
  // With the limit on results, this keeps a file within the 10 MB that may be uploaded, gzipped.
  constexpr std::size_t most_bytes = 4000;
  const std::string no_links = replace_all(cut_to(text, most_bytes), "](", "] (");
  return {{"text", replace_all(replace_all(no_links, "{", "{{"), "}", "}}")}};
}

struct Alert {
  std::string rule;
  Severity severity = Severity::warning;
  std::string message;
  Location place;
  /// What the alert is about. It has no figure, line or architecture, so it outlives edits.
  std::string identity;
  std::vector<Note> related = {};
  std::vector<Fix> fixes = {};
};

/// "Budget for registers" gives "BudgetForRegisters".
std::string as_identifier(std::string_view title) {
  std::string name;
  for (std::size_t i = 0; i < title.size(); ++i) {
    const bool starts_word =
        i > 0 && !is_name_char(title[i - 1]) && title[i] >= 'a' && title[i] <= 'z';
    if (is_name_char(title[i]))
      name += starts_word ? static_cast<char>(title[i] - 'a' + 'A') : title[i];
  }
  return name;
}

SarifJson rule_of(std::string_view id, const std::string& title, const std::string& description) {
  return {
      {"id", id},
      {"name", as_identifier(title)},
      {"shortDescription", message_of(title)},
      {"fullDescription", message_of(description)},
      {"help", message_of(description +
                          " The message says what changed and what would help. If the change is "
                          "intended, raise the limit in cuda_budget() or accept the baseline.")},
      {"properties", {{"tags", {"performance", "cuda"}}, {"precision", "very-high"}}}};
}

SarifJson all_rules() {
  SarifJson rules = SarifJson::array();
  for (const ResourceInfo& resource : resources()) {
    rules.push_back(rule_of(
        resource.keyword, formatted("Budget for {}", resource.noun),
        formatted("The device code misses a budget, a baseline or a limit of the toolchain for {}.",
                  resource.noun)));
  }
  rules.push_back(rule_of("NO_NEW", "Not in the baseline",
                          "A kernel or module is new, and the baseline is set to allow none."));
  rules.push_back(rule_of("NOTICE", "Something was not measured or not matched",
                          "A check could not be made in full, or a rule applies to no code."));
  return rules;
}

class SarifWriter {
 public:
  explicit SarifWriter(const Repository& repository) : repository_(&repository) {}

  std::string document(std::vector<Alert> alerts) && {
    // GitHub shows no more than these, and refuses a file that has five times as many.
    constexpr std::size_t most_results = 5000;
    std::ranges::stable_sort(alerts, std::greater{}, &Alert::severity);
    if (alerts.size() > most_results) {
      const Size left_out = alerts.size() - (most_results - 1);
      alerts.resize(most_results);
      alerts.back() = {
          "NOTICE", alerts.back().severity,
          counted(left_out, "more result") + " are left out. The JSON format has them all.",
          alerts.back().place, "left out"};
    }
    SarifJson run;
    run["tool"]["driver"] = {
        {"name", "CudaBudget"}, {"version", CUDA_BUDGET_VERSION}, {"rules", all_rules()}};
    run["columnKind"] = "unicodeCodePoints";
    run["results"] = SarifJson::array();
    for (const Alert& alert : alerts) run["results"].push_back(result_of(alert));
    const SarifJson document = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                {"version", "2.1.0"},
                                {"runs", SarifJson::array({run})}};
    return document.dump(2, ' ', false, SarifJson::error_handler_t::replace) + "\n";
  }

 private:
  /// GitHub needs a region, so a whole file is given as its first line.
  [[nodiscard]] SarifJson location_of(Location stored) const {
    stored.line = stored.line.value_or(1);
    const Location place = repository_->locate(stored);
    SarifJson physical;
    physical["artifactLocation"]["uri"] = uri_of(place.file);
    if (!place.is_absolute())
      physical["artifactLocation"]["uriBaseId"] = place.generated ? "%BUILDROOT%" : "%SRCROOT%";
    physical["region"] = {{"startLine", *stored.line},
                          {"startColumn", 1},
                          {"endLine", *stored.line},
                          {"endColumn", repository_->line_width(stored) + 1}};
    return {{"physicalLocation", physical}};
  }

  [[nodiscard]] SarifJson fix_of(const Fix& fix) const {
    std::map<std::string, SarifJson> replacements;
    for (const ChangedLines& change : changes_in(fix.patch)) {
      const auto lines = static_cast<Size>(std::ranges::count(change.before, '\n'));
      SarifJson region = {
          {"startLine", change.line}, {"startColumn", 1}, {"endLine", change.line + lines}};
      // With no end column, a region runs to the end of a line that has no line break.
      if (change.before.empty() || change.before.ends_with('\n')) region["endColumn"] = 1;
      replacements[change.file].push_back(
          {{"deletedRegion", region}, {"insertedContent", {{"text", change.after}}}});
    }
    SarifJson changes = SarifJson::array();
    for (const auto& [file, own] : replacements)
      changes.push_back(
          {{"artifactLocation", location_of({file})["physicalLocation"]["artifactLocation"]},
           {"replacements", own}});
    return {{"description", message_of(fix.change)}, {"artifactChanges", changes}};
  }

  SarifJson result_of(const Alert& alert) {
    constexpr std::size_t most_related = 99;
    SarifJson related = SarifJson::array();
    for (const Note& note : alert.related) {
      if (!note.at || related.size() == most_related) continue;
      related.push_back(location_of(*note.at));
      related.back().update({{"id", related.size()}, {"message", message_of(note.text)}});
    }
    // GitHub tells alerts apart by this key alone, whatever its value is made from.
    const std::string hash = checksum(alert.identity) + checksum(alert.rule + alert.identity);
    SarifJson result = {{"ruleId", alert.rule},
                        {"level", name_of(alert.severity)},
                        {"message", message_of(alert.message)},
                        {"locations", SarifJson::array({location_of(alert.place)})},
                        {"relatedLocations", related},
                        {"partialFingerprints",
                         {{"primaryLocationLineHash", formatted("{}:{}", hash, ++uses_[hash])}}}};
    for (const Fix& fix : alert.fixes) {
      if (!fix.patch.empty()) result["fixes"].push_back(fix_of(fix));
    }
    return result;
  }

  const Repository* repository_;
  std::map<std::string, Size> uses_;
};

/// Turns the findings of one report into alerts.
class AlertMaker {
 public:
  AlertMaker(const Report& report, const Repository& repository)
      : report_(&report), repository_(&repository) {
    for (const Module& module : report.modules) {
      modules_[module.id] = &module;
      for (const Kernel& kernel : module.kernels) kernels_[{module.id, kernel.mangled}] = &kernel;
    }
    for (const Violation& violation : report.violations) {
      if (violation.breach == Breach::added)
        newcomers_.emplace(violation.module, violation.mangled);
      if (!violation.fixes.empty()) fixes_.emplace(violation.figure(), violation.fixes);
      if (!violation.culprits.empty()) blamed_.insert(violation.figure());
    }
  }

  [[nodiscard]] Alert alert_of(const Finding& finding) const {
    Words lines{tagged_headline(finding), finding.summary};
    for (const Note& note : finding.notes) lines.push_back(replace_all(note.text, "\n", " "));
    for (const Words& row : finding.table.rows) lines.emplace_back(trim(join(row, "  ")));
    std::vector<Note> related = notes_with_rule(finding);
    if (finding.at) related.push_back({finding.at, "reported here."});
    std::string rule = newcomers_.contains({finding.module, finding.mangled}) ? "NO_NEW" : "NOTICE";
    if (finding.resource) rule = info(*finding.resource).keyword;
    const auto fixes = finding.resource
                           ? fixes_.find({*finding.resource, finding.module, finding.mangled})
                           : fixes_.end();
    return {rule,
            finding.severity,
            join(lines, "\n"),
            place_of(finding),
            identity_of(finding),
            related,
            fixes != fixes_.end() ? fixes->second : std::vector<Fix>{}};
  }

 private:
  [[nodiscard]] const Kernel* kernel_of(const Finding& finding) const {
    const auto found = kernels_.find({finding.module, finding.mangled.value_or("")});
    return found == kernels_.end() ? nullptr : found->second;
  }

  [[nodiscard]] std::string identity_of(const Finding& finding) const {
    if (!finding.module) {
      std::string words = finding.headline;
      std::erase_if(words, [](char c) { return is_digit(c) || c == ','; });
      return words;
    }
    // A finding covers the instances of a template, and any of them may lead it.
    const Kernel* kernel = kernel_of(finding);
    // The headline starts with the target, which the key of a build folder's module does not name.
    return finding.headline.substr(0, finding.headline.find(": ")) + " " +
           (kernel != nullptr ? without_template_arguments(without_version_tags(kernel->name))
                              : "");
  }

  /// Returns the places that could stand for a finding, best first. Notes start with what changed.
  [[nodiscard]] std::vector<std::optional<Location>> candidates(const Finding& finding) const {
    std::vector<std::optional<Location>> places;
    for (const Note& note : finding.notes) places.push_back(note.at);
    const auto module = modules_.find(finding.module);
    if (const Kernel* kernel = kernel_of(finding)) {
      places.insert(places.end(), {kernel->declared_at, kernel->origin.source});
      std::stable_partition(places.begin(), places.end(),
                            [](const auto& place) { return place && place->line; });
    } else if (module != modules_.end() && finding.resource &&
               info(*finding.resource).bank != nullptr) {
      const std::vector<Symbol>& symbols = bank_of(*module->second, *finding.resource).symbols;
      const auto largest = std::ranges::max_element(symbols, {}, &Symbol::bytes);
      if (largest != symbols.end()) {
        // With nothing to compare with, the largest symbol is the likeliest cause.
        const bool is_blamed = blamed_.contains({*finding.resource, finding.module, {}});
        places.insert(report_->history || is_blamed ? places.end() : places.begin(),
                      {largest->included_at, largest->declared_at});
        places.push_back(largest->origin.source);
      }
    }
    places.insert(places.end(), {finding.at, finding.rule, report_->declared_at});
    if (module != modules_.end() && !module->second->units.empty()) {
      const Origin& origin = module->second->units.front().origin;
      places.emplace_back(origin.source.value_or(Location{to_text(origin.object)}));
    }
    std::erase(places, std::nullopt);
    return places;
  }

  /// A scanner can mark neither a generated file nor a toolkit's header.
  [[nodiscard]] Location place_of(const Finding& finding) const {
    const auto places = candidates(finding);
    const auto own = std::ranges::find_if(places, [&](const std::optional<Location>& place) {
      return place && !place->generated && !repository_->locate(*place).is_absolute();
    });
    Location last_resort{finding.module ? report_->target : "CMakeLists.txt"};
    if (places.empty()) return last_resort;
    return (own != places.end() ? *own : places.front()).value_or(last_resort);
  }

  const Report* report_;
  const Repository* repository_;
  std::map<FigureKey, std::vector<Fix>> fixes_;
  std::set<FigureKey> blamed_;
  std::map<std::optional<ModuleKey>, const Module*> modules_;
  std::map<std::pair<std::optional<ModuleKey>, std::string>, const Kernel*> kernels_;
  std::set<std::pair<std::optional<ModuleKey>, std::optional<std::string>>> newcomers_;
};

}  // namespace

std::string to_sarif(const Report& report, const Repository& repository) {
  std::vector<Alert> alerts;
  if (!report.findings.empty()) {
    const AlertMaker maker(report, repository);
    for (const Finding& finding : report.findings) alerts.push_back(maker.alert_of(finding));
  }
  return SarifWriter(repository).document(std::move(alerts));
}

std::string to_sarif(const Diff& diff, const Repository& repository) {
  std::vector<Alert> alerts;
  const auto add_growth = [&](const auto& entry, const std::string& subject,
                              const std::string& identity, const Location& place) {
    for (const FigureChange& figure : entry.figures) {
      if (entry.change != Change::changed || !is_regression(figure)) continue;
      alerts.push_back({std::string(info(figure.resource).keyword), Severity::warning,
                        formatted("{} on {}: {}", subject, entry.arch.name(), describe(figure)),
                        place.file.empty() ? Location{diff.after} : place,
                        identity + entry.arch.name()});
    }
  };
  for (const ModuleChange& module : diff.modules) {
    const std::string part = to_text(module.part);
    Location place = parse_location(module.part.names.empty() ? "" : module.part.names.back());
    if (!module.symbols.empty() && !module.symbols.front().new_sources.empty())
      place = module.symbols.front().new_sources.front();
    add_growth(module, part.empty() ? diff.after : part, "", place);
  }
  for (const KernelChange& kernel : diff.kernels)
    add_growth(kernel, kernel.name, stable_name(kernel.name, kernel.mangled).name, kernel.source);
  if (diff.size && diff.size->after > diff.size->before) {
    alerts.push_back({std::string(info(Resource::fatbin).keyword), Severity::warning,
                      formatted("{}: {}", diff.after,
                                describe(FigureChange{
                                    Resource::fatbin, {diff.size->before}, {diff.size->after}})),
                      Location{diff.after}, ""});
  }
  return SarifWriter(repository).document(std::move(alerts));
}

}  // namespace cuda_budget
