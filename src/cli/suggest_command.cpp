// `cuda-budget suggest`: a first cuda_budget() call for each target.
#include <algorithm>
#include <map>
#include <set>

#include "budget/suggest.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "compiler/runner.hpp"
#include "explain/launch_findings.hpp"
#include "inputs/rule_file.hpp"
#include "names/names.hpp"
#include "project/build_folder.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// `libsolver.so.2` most likely comes from the target `solver`.
std::string likely_target(const Path& file) {
  std::string name = file.filename();
  if (name.starts_with("lib") && (contains(name, ".so") || name.ends_with(".a"))) name.erase(0, 3);
  return name.substr(0, name.find('.', 1));
}

std::vector<Measured> targets_of(const InputOptions& inputs, ProbeRunner& probes) {
  if (inputs.paths.size() == 1 && is_build_folder(inputs.paths.front()) && !inputs.link)
    return read_each_target(inputs, probes);
  std::vector<Measured> targets;
  for (const std::string& path : inputs.paths) {
    InputOptions one = inputs;
    if (!inputs.link) one.paths = {path};
    Input input = read_inputs(one, probes);
    if (Report* saved = std::get_if<Report>(&input)) {
      targets.push_back(figures_of_saved(std::move(*saved)));
    } else {
      targets.push_back(std::get<Measured>(std::move(input)));
      targets.back().target = likely_target(path);
    }
    if (inputs.link) break;
  }
  return targets;
}

/// Gives a rule for launches if none fails today, and the launches that fill the GPU least.
std::string launches_text(const std::string& rule, const Measured& measured) {
  constexpr std::size_t most_launches = 5;
  std::set<std::pair<double, std::string>> known;
  bool has_any = false;
  for (const Module& module : measured.modules) {
    for (const Kernel& kernel : module.kernels) {
      if (!kernel.origin.toolkit && kernel.launch_errors != 0U) return {};
      for (const Launch& launch : kernel.launches) {
        has_any = true;
        if (launch.occupancy)
          known.emplace(*launch.occupancy, formatted("{} on {}, {}", shortened(kernel.name, 32),
                                                     module.arch.name(), describe_launch(launch)));
      }
    }
  }
  std::string text = has_any ? rule : "";
  known.erase(
      std::next(known.begin(), static_cast<std::ptrdiff_t>(std::min(known.size(), most_launches))),
      known.end());
  for (const auto& [occupancy, line] : known) text += "# " + printable(line) + "\n";
  return text;
}

}  // namespace

int run_suggest(const Request& request) {
  ScratchRunner probes;
  // A call holds for every configuration of its target, and a file of rules for every target.
  std::map<std::string, Measured> targets;
  for (Measured& one : targets_of(request.inputs, probes)) {
    Measured& all = targets[request.as_toml ? "this code" : one.target];
    all.complete &=
        one.complete && one.refusals.end() ==
                            std::ranges::find(one.refusals, Severity::error, &Violation::severity);
    append(all.modules, std::move(one.modules));
    append(all.gaps, std::move(one.gaps));
  }
  std::string text;
  for (const auto& [name, measured] : targets) {
    const std::string target = printable(name);
    const std::vector<Words> calls = suggested_calls(measured);
    if (!measured.gaps.empty()) {
      text += formatted("# {} gets no call: {}\n", target, printable(measured.gaps.front().reason));
    } else if (!measured.complete) {
      text += formatted("# {} gets no call: it does not build. `cuda-budget report` says why.\n",
                        target);
    } else if (calls.empty() && !measured.modules.empty()) {
      text += formatted("# {} gets no call: its code has no figures until it is linked.\n", target);
    } else {
      const auto spelled = [&](const Words& call) {
        return request.as_toml ? (text.empty() ? "" : "\n") + rule_as_toml(call)
                               : call_text(target, call);
      };
      for (const Words& call : calls) text += spelled(call);
      text += launches_text(spelled({"LAUNCH_ERRORS", "0"}), measured);
    }
  }
  if (text.empty()) fail("no device code seen in {}", join(request.inputs.paths, ", "));
  write_text(request, text);
  return exit_ok;
}

}  // namespace cuda_budget
