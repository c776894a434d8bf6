#include "gate/baseline_files.hpp"

#include <set>

#include "budget/baseline.hpp"
#include "compare/diff.hpp"
#include "render/baseline_line.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

std::string contents_text(const Snapshot& snapshot) {
  std::set<std::tuple<std::string_view, std::string_view, Location>> kernels;
  std::set<ModulePart> modules;
  std::set<Arch> archs;
  for (const Snapshot::Kernel& kernel : snapshot.kernels)
    kernels.emplace(kernel.name, kernel.signature, kernel.source);
  for (const Snapshot::Module& module : snapshot.modules) {
    modules.insert(module.part);
    archs.insert(module.arch);
  }
  Words names;
  for (const Arch& arch : archs) names.push_back(arch.name());
  return formatted("{} and {}{}{}", counted(kernels.size(), "kernel"),
                   counted(modules.size(), "module"), names.empty() ? "" : " for ",
                   join(names, " "));
}

std::optional<Snapshot> earlier_baseline(const std::string& text, const Path& file) {
  try {
    return parse_snapshot(text, file.string());
  } catch (const Error& error) {
    trace("the new baseline is not compared with the old: {}", error.what());
    return std::nullopt;
  }
}

std::string write_baseline(Snapshot snapshot, const Path& file) {
  const std::string old_text = is_file(file) ? read_file(file) : "";
  const std::optional<Snapshot> old = earlier_baseline(old_text, file);
  if (old) snapshot.arch_groups = old->arch_groups;
  std::string text = to_baseline_file(snapshot);
  // Where Git checks files out with CRLF, another ending would change every line.
  if (contains(old_text, "\r\n")) text = replace_all(text, "\n", "\r\n");
  rewrite_atomically(file, text);
  Words remarks{formatted("wrote {}: {}", file.string(), contents_text(snapshot))};
  if (old) append(remarks, accepted_remarks(compare(*old, snapshot)));
  return join(remarks, "; ");
}

}  // namespace

Baselines read_baselines(const std::vector<Rule>& rules, const std::string& how_to_accept) {
  Baselines baselines{{}, {}, how_to_accept};
  for (const Rule& rule : rules) {
    if (!rule.baseline || baselines.read.contains(*rule.baseline)) continue;
    const Path& file = *rule.baseline;
    if (!is_file(file)) {
      baselines.unreadable[file] =
          formatted("the baseline {} does not exist. To make it, {} and commit the file",
                    file.string(), how_to_accept);
      continue;
    }
    try {
      baselines.read.emplace(file, parse_snapshot(read_file(file), file.string()));
    } catch (const Error& error) {
      baselines.unreadable[file] =
          error.kind() == ErrorKind::newer_format
              ? error.what()
              : formatted("{}. To write the baseline anew, {}", error.what(), how_to_accept);
    }
  }
  return baselines;
}

std::string write_baselines(const Measured& measured, const std::vector<Rule>& rules) {
  if (!measured.gaps.empty())
    fail("no baseline was written, because {}", measured.gaps.front().reason);
  if (!measured.complete)
    fail("no baseline was written, because {} was not measured in full", measured.target);
  std::set<Path> written;
  std::string said;
  for (const Rule& rule : rules) {
    if (!rule.baseline || !written.insert(*rule.baseline).second) continue;
    const std::string outcome =
        write_baseline(baseline_of(measured, rules, *rule.baseline), resolve(*rule.baseline));
    said += printable(formatted("cuda-budget: {}: {}", measured.target, outcome)) + "\n";
  }
  return said;
}

}  // namespace cuda_budget
