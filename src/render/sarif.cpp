#include "render/sarif.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/diff.hpp"
#include "explain/changes.hpp"
#include "format/json.hpp"
#include "render/text.hpp"

namespace cuda_budget {
namespace {

using SarifJson = nlohmann::json;

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (is_name_char(c) && byte < 0x80) || c == '/' || c == '.' || c == '-';
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

SarifJson location_of(const Location& place) {
  SarifJson physical;
  physical["artifactLocation"]["uri"] = uri_of(place.file);
  if (!place.is_absolute())
    physical["artifactLocation"]["uriBaseId"] = place.generated ? "%BUILDROOT%" : "%SRCROOT%";
  if (place.line) physical["region"]["startLine"] = *place.line;
  return {{"physicalLocation", physical}};
}

/// SARIF reads `[text](link)` and `{0}` in plain messages too.
SarifJson message_of(std::string_view text) {
  const std::string no_links = replace_all(text, "](", "] (");
  return {{"text", replace_all(replace_all(no_links, "{", "{{"), "}", "}}")}};
}

/// The line to change, if a note names one; else the budget's line; else the source.
Location best_place(const Report& report, const Finding& finding) {
  for (const Note& note : finding.notes) {
    if (note.at) return *note.at;
  }
  if (finding.at) return *finding.at;
  const auto module = std::ranges::find(report.modules, finding.module, &Module::id);
  if (module == report.modules.end() || module->units.empty()) return {report.target};
  const Origin& largest =
      std::ranges::max_element(module->units, {}, &UnitFigures::constant)->origin;
  return largest.source.value_or(Location{to_text(largest.object)});
}

SarifJson result_of(const Report& report, const Finding& finding) {
  Words lines{tagged_headline(finding), finding.summary};
  for (const Words& row : finding.table.rows) lines.emplace_back(trim(join(row, "  ")));
  SarifJson related = SarifJson::array();
  std::vector<Note> notes = finding.notes;
  if (finding.at) notes.push_back({finding.at, "reported here."});
  for (const Note& note : notes) {
    if (note.at) related.push_back(location_of(*note.at));
    if (note.at) {
      related.back().update({{"id", related.size()}, {"message", message_of(note.text)}});
    }
  }
  for (const Note& note : finding.notes) lines.push_back(replace_all(note.text, "\n", " "));
  return {{"ruleId", finding.resource ? info(*finding.resource).keyword : "NOTICE"},
          {"level", name_of(finding.severity)},
          {"message", message_of(join(lines, "\n"))},
          {"locations", SarifJson::array({location_of(best_place(report, finding))})},
          {"relatedLocations", related}};
}

std::string document_of(const SarifJson& results) {
  SarifJson rules = SarifJson::array();
  for (const ResourceInfo& resource : resources()) {
    rules.push_back(
        {{"id", resource.keyword},
         {"shortDescription", message_of(fmt::format("Budget for {}", resource.noun))}});
  }
  rules.push_back({{"id", "NOTICE"},
                   {"shortDescription", message_of("Something was not measured or not matched")}});
  SarifJson run;
  run["tool"]["driver"] = {
      {"name", "CudaBudget"}, {"version", CUDA_BUDGET_VERSION}, {"rules", rules}};
  run["results"] = results;
  const SarifJson document = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                              {"version", "2.1.0"},
                              {"runs", SarifJson::array({run})}};
  return document.dump(2, ' ', false, SarifJson::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_sarif(const Report& report) {
  SarifJson results = SarifJson::array();
  for (const Finding& finding : report.findings) results.push_back(result_of(report, finding));
  return document_of(results);
}

std::string to_sarif(const Diff& diff) {
  SarifJson results = SarifJson::array();
  const auto add_growth = [&](const auto& entry, const std::string& subject,
                              const Location& place) {
    for (const FigureChange& figure : entry.figures) {
      if (entry.change != Change::changed || !is_regression(figure)) continue;
      results.push_back(
          {{"ruleId", info(figure.resource).keyword},
           {"level", "warning"},
           {"message",
            message_of(fmt::format("{} on {}: {}", subject, entry.arch.name(), describe(figure)))},
           {"locations",
            SarifJson::array({location_of(place.file.empty() ? Location{diff.after} : place)})}});
    }
  };
  for (const ModuleChange& module : diff.modules) {
    const std::string part = to_text(module.part);
    add_growth(module, part.empty() ? diff.after : part, parse_location(part));
  }
  for (const KernelChange& kernel : diff.kernels) add_growth(kernel, kernel.name, kernel.source);
  return document_of(results);
}

}  // namespace cuda_budget
