// ptxas cites a file that the compiler has deleted. The PTX is made again with source lines, and
// ptxas is run on that, so that its line numbers lead somewhere.
#include <algorithm>

#include "binary/device/ptx_outline.hpp"
#include "diagnose/explainers.hpp"
#include "explain/where_tables.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A refusal that has been made to happen again.
struct Recurrence {
  const Compile* compile;
  Arch arch;
  Sighted said;
};

/// Makes `arch` the command's first choice, which it may otherwise build only as PTX.
Compile compiled_for(Compile compile, const Arch& arch) {
  std::erase_if(compile.invocation.targets,
                [&](const CodeTarget& each) { return each.real.number == arch.number; });
  compile.invocation.targets.push_back({arch, arch});
  return compile;
}

/// Returns the lines of ptxas that `explainer` takes, or nothing if ptxas did not run.
std::optional<Lines> refusals_of(Scene& scene, const Compile& compile, const Arch& arch,
                                 std::string ptx, Explainer explainer) {
  const auto result = scene.assemble(compiled_for(compile, arch), arch, std::move(ptx));
  if (!result) return std::nullopt;
  const std::vector<std::string_view> lines = split(result->run.output, '\n');
  for (auto& [explain, sighted] : sight({lines.begin(), lines.end()})) {
    if (explain == explainer) return std::move(sighted);
  }
  return result->run.exit.ok() ? std::optional(Lines{}) : std::nullopt;
}

const std::string& ptx_for(Scene& scene, const Compile& compile, const Arch& arch) {
  return scene.ptx_of(compiled_for(compile, arch), arch);
}

/// The name of ptxas's input tells the architecture if there are several.
std::vector<Arch> suspect_archs(Scene& scene, const Sighted& line) {
  for (const auto& [open, close] :
       {std::pair(".target '", "'"), {".compute_", ".ptx"}, {"-sm_", "-"}}) {
    if (const auto arch = Arch::parse(between(line.line, open, close).value_or(""))) return {*arch};
  }
  std::vector<Arch> archs;
  for (const CodeTarget& target : scene.command().targets) archs.push_back(target.real);
  return archs.empty() ? std::vector{scene.arch_or({})} : archs;
}

/// In a link, ptxas may have been given the code of any input.
std::optional<Recurrence> reproduce(Scene& scene, const Sighted& line, Explainer explainer) {
  constexpr std::size_t most_runs = 12;
  std::size_t runs = 0;
  for (const Arch& arch : suspect_archs(scene, line)) {
    for (const Participant& piece : scene.inputs()) {
      if (!piece.compile || ++runs > most_runs) continue;
      const Compile& compile = *piece.compile;
      for (Sighted& again :
           refusals_of(scene, compile, arch, ptx_for(scene, compile, arch), explainer)
               .value_or(Lines{})) {
        if (again.parts.at(2) == line.parts.at(2))
          return Recurrence{&compile, arch, std::move(again)};
      }
    }
  }
  return std::nullopt;
}

/// Gives the finding the user's line, and a note for each place that it is inlined from.
void trace_to_source(Scene& scene, const Recurrence& recurrence, Finding& finding) {
  const std::string& ptx = ptx_for(scene, *recurrence.compile, recurrence.arch);
  const std::vector<std::string_view> lines = split(ptx, '\n');
  const std::string_view line = lines.at(
      std::clamp<Size>(parse_number(recurrence.said.parts.at(1)).value_or(1), 1, lines.size()) - 1);
  const char* end = line.data() + line.size();
  const PtxOutline outline = outline_ptx(ptx);
  for (const PtxDefinition& function : outline.functions) {
    if (end < function.body.data() || line.data() > function.body.data() + function.body.size())
      continue;
    const PtxStatements body = statements_of(outline, function);
    std::size_t chain = 0;
    for (const PtxStatement& statement : body.statements) {
      if (statement.opcode.data() < end) chain = statement.chain;
    }
    const std::vector<Location> places =
        scene.own_lines(body.chains.at(chain), *recurrence.compile);
    finding.summary =
        formatted("It is in the code of {}'{}'.", function.kernel ? "the kernel " : "",
                  shortened(readable(function.mangled).name));
    if (places.empty()) return;
    finding.at = places.front();
    for (std::size_t i = 1; i < places.size(); ++i) {
      if (i < 3 || i + 1 == places.size())
        finding.notes.push_back({places[i], "it is inlined from here."});
    }
  }
}

std::string drop_text(const Scene& scene, const std::vector<Arch>& archs) {
  Words names;
  for (const Arch& arch : archs)
    add_once(names, scene.target() != nullptr ? cmake_name(arch) : arch.name());
  return formatted("Drop {} from {}", join(names, " and "),
                   scene.target() != nullptr ? "the CUDA_ARCHITECTURES of " + scene.target()->name
                                             : "the architectures");
}

std::string too_old_text(const Scene& scene, const Arch& failed, const Arch& needed) {
  std::vector<Arch> old{failed};
  for (const CodeTarget& target : scene.command().targets) {
    if (target.source.number < needed.number) old.push_back(target.source);
  }
  std::ranges::sort(old);
  const bool is_all = std::ranges::none_of(scene.command().targets, [&](const CodeTarget& each) {
    return each.source.number >= needed.number;
  });
  return formatted(
      "{} lacks it, and {} is the first to have it.\n{}{}, or give them other code:\n#if "
      "__CUDA_ARCH__ >= {}",
      failed.name(), needed.name(), drop_text(scene, old),
      is_all ? " in favour of " + cmake_name(needed) : "", needed.number * 10);
}

bool assembles_for(Scene& scene, const Compile& compile, const Arch& arch) {
  const auto refusals =
      refusals_of(scene, compile, arch, ptx_for(scene, compile, arch), explain_ptx_line);
  return refusals && refusals->empty();
}

void advise_on_arch(Scene& scene, const Recurrence& recurrence, Finding& finding) {
  const auto& [compile, arch, said] = recurrence;
  const std::string& message = said.parts.at(2);
  const std::optional<Location> lists = scene.line_of(scene.target());
  const auto tell_tried = [&](const Arch& other) {
    finding.notes.push_back({{}, formatted("tried: the file compiles for {}.", other.name())});
  };
  if (const auto needed = Arch::parse(between(message, "requires .target ", " ").value_or(""))) {
    finding.notes.push_back({lists, too_old_text(scene, arch, *needed)});
    if (assembles_for(scene, *compile, *needed)) tell_tried(*needed);
    return;
  }
  if (!contains(message, "not supported on .target") &&
      !contains(message, "cannot be compiled for arch"))
    return;
  const Arch specific{arch.number, 'a'};
  if (arch.suffix != 'a' && arch.number >= 90 && assembles_for(scene, *compile, specific)) {
    const bool has_it = is_among("-arch=" + specific.name(), compile->invocation.arch_flags) ||
                        is_among(specific.name(), compile->invocation.arch_flags);
    const std::string option =
        formatted("-gencode=arch={},code={}", specific.virtual_name(), specific.name());
    std::string advice =
        formatted("Compile with {} in place of the option for {}.", option, arch.name());
    if (scene.target() != nullptr && !has_it)
      advice = formatted("Put {} in place of {} in the CUDA_ARCHITECTURES of {}.",
                         cmake_name(specific), cmake_name(arch), scene.target()->name);
    if (has_it)
      advice = formatted("-arch={} also makes PTX for {}. Use {} instead.", specific.name(),
                         arch.virtual_name(), option);
    finding.notes.push_back(
        {lists, formatted("it needs the suffix a, and the code then runs on {} alone.\n{}",
                          arch.name(), advice)});
    tell_tried(specific);
    return;
  }
  finding.notes.push_back(
      {lists, formatted("{} lacks it.\n{}, or give it other code:\n#if __CUDA_ARCH__ != {}",
                        arch.name(), drop_text(scene, {arch}), arch.number * 10)});
}

void tell_of_obstacle(const Scene& scene, Finding& finding) {
  const std::optional<Obstacle> obstacle = scene.obstacle();
  finding.summary =
      obstacle ? "Its source line is missing, because " + obstacle_text(*obstacle, Compiler::nvcc)
               : "The error did not recur when the file was compiled again, so its source line is "
                 "not known.";
}

/// Returns attributes that leave each thread `registers`, with the least change to the kernel's
/// own.
LaunchAttributes leaving(LaunchAttributes attributes, Size registers, Size thread_step) {
  const Size threads = hardware::registers_per_multiprocessor / round_up(registers, 8);
  if (attributes.max_registers)
    attributes.max_registers = std::max(*attributes.max_registers, registers);
  if (!attributes.max_threads) return attributes;
  const Size blocks = threads / round_up(*attributes.max_threads, hardware::warp * 4);
  if (attributes.min_blocks)
    attributes.min_blocks = std::clamp<Size>(blocks, 1, std::max<Size>(*attributes.min_blocks, 1));
  if (blocks == 0) attributes.max_threads = threads / thread_step * thread_step;
  return attributes;
}

void advise_on_registers(Scene& scene, const Recurrence& recurrence, Finding& finding) {
  const auto& [compile, arch, said] = recurrence;
  const std::string& ptx = ptx_for(scene, *compile, arch);
  const PtxOutline outline = outline_ptx(ptx);
  const PtxDefinition* kernel = outline.find(said.parts.at(2));
  const Size needed = std::clamp<Size>(parse_number(said.parts.at(3)).value_or(1), 1,
                                       hardware::registers_per_thread);
  if (kernel == nullptr) return;
  const auto chains = statements_of(outline, *kernel).chains;
  const std::optional<Location> at =
      chains.size() > 1 && !chains[1].empty()
          ? std::optional(scene.own_lines(chains[1], *compile).front())
          : std::nullopt;
  const LaunchAttributes own = attributes_of(*kernel);
  const LaunchAttributes wider = leaving(own, needed, 4 * hardware::warp);
  if (wider == own) {
    if (toolchain_of(compile->invocation).without_register_cap(compile->invocation.flags) !=
        compile->invocation.flags)
      finding.notes.push_back(
          {scene.line_of(scene.target()),
           formatted("the cap comes from -maxrregcount. Raise it to {}.", needed)});
    return;
  }
  const bool is_bound = wider.max_threads != own.max_threads || wider.min_blocks != own.min_blocks;
  const std::string attribute =
      is_bound ? formatted("__launch_bounds__({}{})", wider.max_threads.value_or(0),
                           wider.min_blocks ? formatted(", {}", *wider.min_blocks) : "")
               : formatted("__maxnreg__({})", needed);
  const auto again = refusals_of(scene, *compile, arch, with_attributes(ptx, *kernel, wider),
                                 explain_too_few_registers);
  std::string text = formatted("the cap comes from this kernel's {}.\n{} leaves enough.",
                               is_bound ? "__launch_bounds__" : "__maxnreg__", attribute);
  if (again && again->empty()) text += " It was tried on the PTX, and compiles.";
  if (wider.max_threads != own.max_threads)
    text += formatted("\nEach launch must then have at most {} threads.",
                      wider.max_threads.value_or(0));
  if (contains(kernel->body, "setmaxnreg") && wider.max_threads) {
    const Size warpgroups = std::max<Size>(*wider.max_threads / 128, 1);
    text += formatted(
        "\nsetmaxnreg does not raise the cap. The counts of its {} must add up to at most {}, or "
        "it hangs.",
        counted(warpgroups, "warpgroup"),
        warpgroups * std::min<Size>(512 / warpgroups / wider.min_blocks.value_or(1) / 8 * 8, 248));
  }
  finding.notes.push_back({at, text});
}

}  // namespace

Findings explain_ptx_line(Scene& scene, const Lines& lines) {
  Finding finding = finding_at({}, "ptxas refuses an instruction: " + lines.front().parts.at(2));
  const std::optional<Recurrence> recurrence = reproduce(scene, lines.front(), explain_ptx_line);
  if (!recurrence) {
    tell_of_obstacle(scene, finding);
    return {finding};
  }
  finding.archs = {recurrence->arch.name()};
  trace_to_source(scene, *recurrence, finding);
  advise_on_arch(scene, *recurrence, finding);
  // Errors at other lines of the source are worth naming, but those of one line are one mistake.
  constexpr std::size_t most_traced = 40;
  const auto& [compile, arch, said] = *recurrence;
  Lines all = refusals_of(scene, *compile, arch, ptx_for(scene, *compile, arch), explain_ptx_line)
                  .value_or(Lines{});
  all.resize(std::min(all.size(), most_traced));
  Words others;
  for (const Sighted& line : all) {
    Finding other;
    trace_to_source(scene, {compile, arch, line}, other);
    if (other.at && other.at != finding.at)
      add_once(others, to_text(scene.build().roots().stored(*other.at)));
  }
  if (!others.empty())
    finding.notes.push_back({{}, "ptxas also refuses the code of " + list_some(others, 5) + "."});
  return {finding};
}

Findings explain_too_few_registers(Scene& scene, const Lines& lines) {
  const Words& parts = lines.front().parts;
  Finding finding = finding_at(
      {}, formatted("one instruction of '{}' needs {} registers, and the kernel is capped at {}",
                    shortened(readable(parts.at(2)).name), parts.at(3), parts.at(0)));
  if (const auto recurrence = reproduce(scene, lines.front(), explain_too_few_registers)) {
    finding.archs = {recurrence->arch.name()};
    trace_to_source(scene, *recurrence, finding);
    advise_on_registers(scene, *recurrence, finding);
  } else {
    tell_of_obstacle(scene, finding);
  }
  return {finding};
}

Findings explain_missing_builtin(Scene& scene, const Lines& lines) {
  const Words& parts = lines.front().parts;
  const std::string_view features =
      std::string_view(parts.at(2)).substr(parts[2].starts_with('(') ? 1 : 0);
  const auto needed = Arch::parse(features.substr(0, features.find_first_of("|,)")));
  const std::vector<CodeTarget>& targets = scene.command().targets;
  const auto oldest = std::ranges::min_element(targets, {}, &CodeTarget::real);
  if (!needed || oldest == targets.end() || oldest->real.number >= needed->number) return {};
  Location at = parse_location(std::string_view(parts[0]).substr(0, parts[0].rfind(':')));
  at.file = resolve(at.file, scene.command().command.folder);
  Finding finding = finding_at(at, formatted("'{}' needs {}", parts[1], needed->name()));
  finding.notes.push_back(
      {scene.line_of(scene.target()), too_old_text(scene, oldest->real, *needed)});
  return {finding};
}

}  // namespace cuda_budget
