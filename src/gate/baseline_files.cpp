#include "gate/baseline_files.hpp"

#include <set>

#include "budget/baseline.hpp"
#include "compare/diff.hpp"
#include "compare/sections.hpp"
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

/// `touch` and `echo {}` make a file in which there is nothing to lose.
bool may_become_a_baseline(std::string_view text) {
  return is_or_was_a_baseline(text) ||
         text.find_first_not_of("{} \t\r\n") == std::string_view::npos;
}

/// There is none if the file is missing or damaged.
std::optional<Snapshot> earlier_baseline(const std::string& text, const Path& file) {
  if (!may_become_a_baseline(text))
    fail("{} is no baseline, so it is not overwritten. Name another file, or delete this one",
         file.string());
  try {
    return parse_snapshot(text, file.string());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::newer_format) throw;
    trace("the new baseline is not compared with the old: {}", error.what());
    return std::nullopt;
  }
}

/// Returns the name that the new file gives as its target. Two targets may share a file for as long
/// as they have the same figures.
std::string owner_of(const Snapshot& old, const Snapshot& today, const Diff& diff, const Path& file,
                     const Acceptor& acceptor) {
  if (!old.target.empty() && old.target == acceptor.target) return old.target;
  const bool is_shared = acceptor.shares_with && acceptor.shares_with(old.target, file);
  if (is_shared && !(diff.modules.empty() && diff.kernels.empty())) {
    fail("{} is the baseline of {}, so it is not overwritten. Give each target a file of its own",
         file.string(), old.target);
  }
  if (are_unrelated(old, today)) {
    fail(
        "{} is the baseline of {}, so it is not overwritten. Name another file, or delete this one",
        file.string(), old.target.empty() ? "other kernels and files" : old.target);
  }
  return is_shared || acceptor.target.empty() ? old.target : acceptor.target;
}

std::string write_baseline(Snapshot snapshot, const Path& file, const Acceptor& acceptor) {
  const std::string old_text = is_file(file) ? read_file(file) : "";
  Words remarks{formatted("wrote {}: {}", file.string(), contents_text(snapshot))};
  snapshot.target = acceptor.target;
  if (const std::optional<Snapshot> old = earlier_baseline(old_text, file)) {
    const std::vector<Arch> kept = archs_not_built(*old, snapshot);
    const Diff diff = compare(without_sections(*old, kept), snapshot);
    snapshot.target = owner_of(*old, snapshot, diff, file, acceptor);
    snapshot.arch_groups = old->arch_groups;
    snapshot = with_sections(std::move(snapshot), *old, kept);
    append(remarks, accepted_remarks(diff));
    Words names;
    for (const Arch& arch : kept) names.push_back(arch.name());
    if (!kept.empty()) remarks.push_back("kept from other builds: " + join(names, " "));
  }
  std::string text = to_baseline_file(snapshot);
  // Where Git checks files out with CRLF, another ending would change every line.
  if (contains(old_text, "\r\n")) text = replace_all(text, "\n", "\r\n");
  rewrite_atomically(file, text);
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
    std::string text;
    try {
      text = read_file(file);
      baselines.read.emplace(file, parse_snapshot(text, file.string()));
    } catch (const Error& error) {
      baselines.unreadable[file] =
          error.kind() == ErrorKind::newer_format || !may_become_a_baseline(text)
              ? error.what()
              : formatted("{}. To write the baseline anew, {}", error.what(), how_to_accept);
    }
  }
  return baselines;
}

std::string write_baselines(const Measured& measured, const std::vector<Rule>& rules,
                            const Acceptor& acceptor) {
  if (!measured.gaps.empty())
    fail("no baseline was written, because {}", measured.gaps.front().reason);
  if (!measured.complete)
    fail("no baseline was written, because {} was not measured in full", measured.target);
  std::set<Path> written;
  std::string said;
  for (const Rule& rule : rules) {
    if (!rule.baseline || !written.insert(*rule.baseline).second) continue;
    const std::string outcome = write_baseline(baseline_of(measured, rules, *rule.baseline),
                                               resolve(*rule.baseline), acceptor);
    said += printable(formatted("cuda-budget: {}: {}", measured.target, outcome)) + "\n";
  }
  return said;
}

bool is_or_was_a_baseline(std::string_view text) {
  if (!looks_like_json(text)) return false;
  // A tool that sorts keys puts the entries first.
  std::string start(text.substr(0, 4096));
  std::erase_if(start, [](char c) { return c <= ' ' || c > '~'; });
  const std::string header =
      formatted(R"({{"schema_version":{},"kind":"baseline")", baseline_version);
  return contains(start, R"("kind":"baseline")") || start.starts_with(R"({"entries":[{"archs")") ||
         header.starts_with(start);
}

}  // namespace cuda_budget
