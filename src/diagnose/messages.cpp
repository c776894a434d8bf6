#include "diagnose/messages.hpp"

#include <algorithm>

#include "diagnose/explainers.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

struct Row {
  std::string_view pattern;
  Explainer explain;
};

/// The first row that matches a line takes it. docs/reference/errors.md has a section for each.
constexpr auto table = std::to_array<Row>({
    {"Undefined reference to '{}' in '{}'", explain_undefined},
    {"Unresolved extern function '{}'", explain_undefined},
    {"Multiple definition of '{}' in '{}', first defined in '{}'", explain_defined_twice},
    {"Linking globals named '{}': symbol multiply defined", explain_defined_twice},
    {" doesn't match for '{}' in '{}', first specified in '{}'", explain_mismatch},
    {" doesn't match for '{}' in '{}', first defined in '{}'", explain_mismatch},
    {"Size does not match for {} in {} with size", explain_mismatch},
    {"Unsupported .version {}; current version is '{}'", explain_older_ptxas},
    {"ptxas {}, line {}; error   : {}", explain_ptx_line},
    {"ptxas {}, line {}; fatal   : {}", explain_ptx_line},
    {"Insufficient registers ({}) to compile instruction at line {} in function {}. Try to compile "
     "with register target of {} or",
     explain_too_few_registers},
    {"{}: error: '{}' needs target feature {}", explain_missing_builtin},
    {"function '{}' uses too much shared data", explain_shared_for_debugging},
    {"newer than toolkit", explain_newer_objects},
    {"Uncompress failed", explain_newer_objects},
    {"size does not match target", explain_newer_objects},
    {"abi does not match", explain_newer_objects},
    {"is incompatible with target ABI version", explain_newer_objects},
    {"Unsupported gpu architecture '{}'", explain_unknown_arch},
    {"Value '{}' is not defined for option 'gpu-", explain_unknown_arch},
    // These are the words of GNU ld, of gold, and of lld or mold.
    {"undefined reference to `{}'", explain_undefined_on_host},
    {"undefined reference to '{}'", explain_undefined_on_host},
    {"undefined symbol: {}", explain_undefined_on_host},
    {"undefined hidden symbol: {}", explain_undefined_on_host},
    {"multiple definition of `__cudaRegisterLinkedBinary{}'", explain_linked_twice},
    {"multiple definition of '__cudaRegisterLinkedBinary{}'", explain_linked_twice},
    {"duplicate symbol: __cudaRegisterLinkedBinary{}", explain_linked_twice},
});

Findings explain_failure(Scene& scene, const Failure& failure) {
  Findings findings;
  for (const auto& [explain, lines] : sight(failure.log.errors)) {
    try {
      append(findings, explain(scene, lines));
    } catch (const Error& error) {
      trace("an error of the toolchain goes unexplained: {}", error.what());
    }
  }
  return findings;
}

}  // namespace

std::optional<Words> match_pattern(std::string_view pattern, std::string_view line) {
  Words parts;
  for (bool is_first = true;; is_first = false) {
    const std::size_t hole = pattern.find("{}");
    const std::string_view text = pattern.substr(0, hole);
    const std::size_t at = text.empty() && !is_first ? line.size() : line.find(text);
    if (at == std::string_view::npos) return std::nullopt;
    if (!is_first) parts.emplace_back(line.substr(0, at));
    if (hole == std::string_view::npos) return parts;
    line.remove_prefix(at + text.size());
    pattern.remove_prefix(hole + 2);
  }
}

std::vector<std::pair<Explainer, Lines>> sight(const Words& lines) {
  std::vector<std::pair<Explainer, Lines>> all;
  for (const std::string& line : lines) {
    for (const Row& row : table) {
      std::optional<Words> parts = match_pattern(row.pattern, line);
      if (!parts) continue;
      auto own = std::ranges::find(all, row.explain, &std::pair<Explainer, Lines>::first);
      if (own == all.end()) own = all.emplace(own, row.explain, Lines{});
      own->second.push_back(
          {std::move(*parts), Arch::parse(between(line, "(target: ", ")").value_or("")), line});
      break;
    }
  }
  return all;
}

Findings diagnose(const Measured& measured, ProbeRunner& probes) {
  Findings all;
  for (const Failure& failure : measured.failures) {
    Scene scene(failure, probes);
    for (Finding& finding : explain_failure(scene, failure)) {
      finding.headline = measured.target + ": " + finding.headline;
      if (finding.at) finding.at = measured.roots.stored(*finding.at);
      for (Note& note : finding.notes) {
        if (note.at) note.at = measured.roots.stored(*note.at);
      }
      all.push_back(std::move(finding));
    }
  }
  return all;
}

}  // namespace cuda_budget
