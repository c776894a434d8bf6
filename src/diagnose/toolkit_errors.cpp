// Errors that come from the versions of the tools, or from how they are told to compile.
#include <algorithm>

#include "binary/device/cubin.hpp"
#include "compiler/kernel_commands.hpp"
#include "compiler/toolkit.hpp"
#include "diagnose/explainers.hpp"
#include "experiment/compile_jobs.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

/// Returns the image that the command gives without debug code, and the change that does it.
std::optional<std::pair<Image, FlagChange>> optimised(Scene& scene, const Arch& arch) {
  constexpr std::size_t most_compiles = 6;
  Variant variant;
  std::vector<CompileJob> jobs;
  for (const Participant& piece : scene.inputs()) {
    if (!piece.compile || !piece.compile->invocation.is_cuda() || piece.compile->invocation.barred)
      continue;
    const Invocation& command = piece.compile->invocation;
    const auto change = toolchain_of(command).optimising_change(scene.probes(), command, arch);
    if (!change) continue;
    variant.flags = {*change};
    jobs.push_back({&*piece.compile, &variant, arch});
  }
  if (jobs.empty() || jobs.size() > most_compiles) return std::nullopt;
  const std::vector<Compiled> results = compile_all(jobs, scene.probes());
  if (!std::ranges::all_of(results, [](const Compiled& each) { return each.status.ok(); }))
    return std::nullopt;
  std::optional<std::string> cubin = read_file(results.front().file);
  if (scene.command().sources.empty()) {
    std::map<Path, Replacement> cubins;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      cubins[jobs[i].compile->object] = {".cubin", read_file(results[i].file)};
    const auto link = scene.link_with(arch, cubins);
    cubin = link ? link->file(kernel_probe_output) : std::nullopt;
  }
  return cubin ? std::optional(std::pair(read_cubin(*cubin), variant.flags.front())) : std::nullopt;
}

}  // namespace

Findings explain_shared_for_debugging(Scene& scene, const Lines& lines) {
  const Arch arch = scene.arch_or(lines.front().arch);
  const auto trial = optimised(scene, arch);
  if (!trial) return {};
  const auto& [image, change] = *trial;
  Findings findings;
  for (const Sighted& line : lines) {
    const auto kernel = std::ranges::find(image.functions, line.parts.at(0), &Function::mangled);
    if (kernel == image.functions.end() || !kernel->shared) continue;
    Finding& finding = findings.emplace_back();
    finding.resource = Resource::smem;
    finding.mangled = kernel->mangled;
    finding.notes.push_back(
        {{},
         formatted(
             "tried: {} {}, it takes {} on {}, and fits.\nUnoptimised code keeps the shared "
             "variables "
             "of branches that never run. Use if constexpr there, or -lineinfo for this file.",
             change.adds ? "with" : "without", change.flag,
             counted(kernel->shared.value_or(0), "byte"), arch.name())});
  }
  return findings;
}

Findings explain_newer_objects(Scene& scene, const Lines& /*lines*/) {
  const Toolkit own = toolkit_version(scene.command());
  Words names;
  Toolkit newest;
  for (const Participant& piece : scene.inputs()) {
    if (!own || !piece.unit) continue;
    const Unit& unit = *piece.unit;
    for (const Image& image : unit.images) {
      const Toolkit& toolkit = image.toolkit;
      if (toolkit <= own) continue;
      add_once(names, to_text(unit.origin.object));
      newest = std::max(newest, toolkit);
    }
  }
  if (names.empty()) return {};
  Finding finding =
      finding_at(scene.line_of(scene.target()),
                 formatted("the device link is that of CUDA {}, and takes code from CUDA {}",
                           to_text(own), to_text(newest)),
                 formatted("That code is in {}.", list_some(names, 4)));
  finding.notes.push_back({{},
                           formatted("nvlink cannot read the code of a later toolkit.\nBuild with "
                                     "CUDA {} or later, or compile that code again with {}.",
                                     to_text(newest), to_text(own))});
  return {finding};
}

Findings explain_unknown_arch(Scene& scene, const Lines& lines) {
  const Invocation& command = scene.command();
  const std::optional<Arch> arch = Arch::parse(lines.front().parts.at(0));
  if (!arch || command.driver != Driver::nvcc || command.barred) return {};
  const ProbeResult listed = scene.probes().run(
      {"the architectures that nvcc knows", [&](const Path&) {
         return Command{command.command.folder, {command.compiler(), "--list-gpu-code"}};
       }});
  std::set<Arch> known;
  for (const std::string_view line : split(listed.run.output, '\n')) {
    if (const auto each = Arch::parse(trim(line))) known.insert(*each);
  }
  if (known.empty() || known.contains(*arch)) return {};
  Words names;
  for (const Arch& each : known) names.push_back(cmake_name(each));
  Finding finding =
      finding_at(scene.line_of(scene.target()),
                 formatted("{} cannot compile for {}", command.compiler(), arch->name()),
                 formatted("It knows {}.", join(names, ", ")));
  std::string advice = formatted("drop {} from the architectures", cmake_name(*arch));
  if (*arch < *known.begin()) advice += ", or use an earlier toolkit";
  if (arch->number > known.rbegin()->number) advice += ", or use a later toolkit";
  finding.notes.push_back({{}, advice + "."});
  return {finding};
}

Findings explain_older_ptxas(Scene& scene, const Lines& lines) {
  const Words& versions = lines.front().parts;
  if (Version::parse(versions.at(0)) <= Version::parse(versions.at(1))) return {};
  Finding finding =
      finding_at(scene.line_of(scene.target()),
                 formatted("ptxas reads PTX up to version {}, and was given version {}",
                           versions[1], versions[0]));
  finding.notes.push_back({{},
                           "the two come from different toolkits.\nTake ptxas and nvlink from the "
                           "toolkit that made the PTX, or from a later one."});
  return {finding};
}

}  // namespace cuda_budget
