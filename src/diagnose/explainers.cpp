#include "diagnose/explainers.hpp"

#include "names/names.hpp"

namespace cuda_budget {

Findings for_each_symbol(Scene& scene, const Lines& lines,
                         Finding (*explain)(Scene&, const Sighted&)) {
  Findings findings;
  std::set<std::string> seen;
  Words others;
  for (const Sighted& line : lines) {
    if (!seen.insert(line.parts.at(0)).second) continue;
    if (findings.size() < most_symbols) {
      findings.push_back(explain(scene, line));
    } else {
      others.push_back(quoted_symbol(line.parts[0]));
    }
  }
  if (!others.empty())
    findings.back().notes.push_back({{}, "the same error is about " + list_some(others, 5) + "."});
  return findings;
}

Finding finding_at(std::optional<Location> at, std::string headline, std::string summary) {
  Finding finding;
  finding.at = std::move(at);
  finding.headline = std::move(headline);
  finding.summary = std::move(summary);
  return finding;
}

std::string quoted_symbol(const std::string& mangled) {
  const ReadableName name = readable(mangled);
  return "'" + shortened(name.name + name.signature, 120) + "'";
}

std::string described(const Participant& piece) {
  return piece.target != nullptr ? formatted("{} of the target {}", piece.name, piece.target->name)
                                 : piece.name;
}

std::string property_line(const BuildTarget& target, std::string_view property,
                          std::string_view value) {
  return formatted("set_target_properties({} PROPERTIES {} {})", target.name, property, value);
}

}  // namespace cuda_budget
