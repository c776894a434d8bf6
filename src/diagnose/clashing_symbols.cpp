// Symbols that two inputs of a device link both define, or declare in different ways.
#include <algorithm>

#include "diagnose/explainers.hpp"
#include "experiment/compile_jobs.hpp"
#include "names/names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// An input, and the line at which it declares the symbol.
struct Holder {
  const Participant* piece;
  std::optional<NamedDeclaration> declaration = std::nullopt;
  [[nodiscard]] std::optional<Location> at() const {
    return declaration ? std::optional(declaration->at) : std::nullopt;
  }
};

/// An object for LTO shows no device symbols, so its host code or the message must tell.
bool may_hold(const Participant& piece, const Sighted& line, bool only_definitions) {
  const std::string& symbol = line.parts.at(0);
  if (!piece.unit) return piece.compile && piece.compile->invocation.is_cuda();
  if (piece.built_size_of(symbol, true)) return true;
  if (!piece.unit->holds(Code::lto)) return !only_definitions && piece.built_size_of(symbol, false);
  const ObjectName& object = piece.unit->origin.object;
  return is_among(symbol, piece.unit->host_symbols) ||
         contains(line.line, Path(object.member.value_or(object.file)).filename().string());
}

std::vector<Holder> holders_of(Scene& scene, const Sighted& line, bool only_definitions) {
  constexpr std::size_t most_read = 6;
  std::vector<Holder> holders;
  for (const Participant& piece : scene.inputs()) {
    if (may_hold(piece, line, only_definitions)) holders.push_back({&piece});
  }
  // Of many that only declare it, the definition and those that the message names matter most.
  std::stable_partition(holders.begin(), holders.end(), [&](const Holder& each) {
    return each.piece->built_size_of(line.parts[0], true) ||
           (each.piece->compile &&
            contains(line.line, each.piece->compile->object.filename().string()));
  });
  for (std::size_t i = 0; i < std::min(holders.size(), most_read); ++i) {
    auto all = scene.declarations_in(*holders[i].piece, scene.arch_or(line.arch),
                                     readable(line.parts[0]).name);
    const bool is_defined =
        only_definitions || std::ranges::any_of(all, &NamedDeclaration::defines);
    std::erase_if(all, [&](const NamedDeclaration& each) { return is_defined && !each.defines; });
    // Of several overloads, the text alone does not tell which is meant.
    if (all.size() == 1 || (!all.empty() && !all[0].function)) holders[i].declaration = all[0];
  }
  std::erase_if(holders, [](const Holder& each) { return !each.piece->unit && !each.declaration; });
  return holders;
}

/// Makes the header's function inline, or its variable extern in all files but one, and links
/// again.
bool links_with(Scene& scene, const Arch& arch, const std::vector<Holder>& holders,
                const NamedDeclaration& declaration) {
  constexpr std::size_t most_compiles = 4;
  const std::string text = read_file(declaration.at.file);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (holders.size() > most_compiles || scene.command().lto ||
      declaration.first_line - 1 >= lines.size())
    return false;
  const auto offset =
      static_cast<std::size_t>(lines[declaration.first_line - 1].data() - text.data());
  const Variant variant{.edits = {{declaration.at.file, offset, offset,
                                   declaration.function ? "inline " : "extern "}}};
  std::vector<CompileJob> jobs;
  for (std::size_t i = declaration.function ? 0 : 1; i < holders.size(); ++i) {
    const std::optional<Compile>& compile = holders[i].piece->compile;
    if (!compile || compile->invocation.barred || !is_file(compile->object)) return false;
    jobs.push_back({&*compile, &variant, arch});
  }
  const std::vector<Compiled> results = compile_all(jobs, scene.probes());
  std::map<Path, Replacement> cubins;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!results[i].status.ok()) return false;
    cubins[jobs[i].compile->object] = {".cubin", read_file(results[i].file)};
  }
  const auto link = scene.link_with(arch, cubins);
  return link && link->run.exit.ok();
}

void tell_of_header(Scene& scene, const Arch& arch, const std::vector<Holder>& holders,
                    const NamedDeclaration& declaration, Finding& finding) {
  std::string advice = declaration.function && !declaration.is_kernel
                           ? "Declare it inline, or move its body to one .cu file."
                           : "Keep only a declaration here, and define it in one .cu file.";
  if (!declaration.function) advice = "Declare it extern here, and define it in one .cu file.";
  finding.notes.push_back(
      {declaration.at, "each file that includes this line defines it.\n" + advice});
  if (!declaration.is_kernel && links_with(scene, arch, holders, declaration)) {
    finding.notes.push_back(
        {{},
         formatted("tried: with {}, the device link for {} succeeds.",
                   declaration.function ? "inline" : "extern in all files but one", arch.name())});
  }
}

Finding defined_twice(Scene& scene, const Sighted& line) {
  const std::vector<Holder> holders = holders_of(scene, line, true);
  Finding finding = finding_at({}, formatted("{} is defined more than once in the device link",
                                             quoted_symbol(line.parts[0])));
  if (holders.size() < 2) {
    finding.summary = "Its definitions were not found in the inputs, so the cause is not known.";
    return finding;
  }
  Words files;
  for (const Holder& holder : holders) files.push_back(described(*holder.piece));
  finding.at = holders[0].at();
  finding.summary = formatted("It comes with {}.", list_some(files, 4));
  const auto other = std::ranges::find_if(
      holders, [&](const Holder& each) { return each.at() && each.at() != finding.at; });
  const std::optional<Compile>& one = holders[0].piece->compile;
  const std::optional<Compile>& two = holders[1].piece->compile;
  if (one && two && one->source == two->source) {
    finding.notes.push_back(
        {scene.line_of(holders[0].piece->target),
         formatted(
             "{} is compiled twice, and the link takes both objects.\nList it in one target only.",
             holders[0].piece->name)});
  } else if (finding.at && other != holders.end()) {
    finding.notes.push_back(
        {other->at(), formatted("{} has this other definition.\nRemove one, or make each static "
                                "if they are meant to differ.",
                                other->piece->name)});
  } else if (const auto& declaration = holders[0].declaration; declaration && holders[1].at()) {
    tell_of_header(scene, scene.arch_or(line.arch), holders, *declaration, finding);
  }
  return finding;
}

Finding mismatch(Scene& scene, const Sighted& line) {
  constexpr std::size_t most_shown = 4;
  std::string what = "size";
  if (contains(line.line, "Prototype")) what = "prototype";
  if (contains(line.line, "Memory space") || contains(line.line, "Managed")) what = "memory space";
  Finding finding =
      finding_at({}, formatted("the inputs of the device link disagree on the {} of {}", what,
                               quoted_symbol(line.parts[0])));
  std::set<std::pair<std::optional<Location>, std::optional<Size>>> seen;
  for (const Holder& holder : holders_of(scene, line, false)) {
    const std::optional<Size> defined = holder.piece->built_size_of(line.parts[0], true);
    const std::optional<Size> size =
        defined ? defined : holder.piece->built_size_of(line.parts[0], false);
    if (!seen.emplace(holder.at(), size).second || seen.size() > most_shown) continue;
    if (!finding.at) finding.at = holder.at();
    const bool defines = holder.declaration ? holder.declaration->defines : defined.has_value();
    finding.notes.push_back(
        {holder.at(),
         formatted("{} {} it{}.", described(*holder.piece), defines ? "defines" : "declares",
                   size > 0U ? " with " + counted(size.value_or(0), "byte") : "")});
  }
  const bool is_one_line =
      seen.size() > 1 && seen.begin()->first && seen.begin()->first == seen.rbegin()->first;
  finding.summary =
      is_one_line
          ? "The files read the same line, so look for a macro or a flag that differs between them."
          : "Declare it once, in a header that the file with its definition includes too.";
  return finding;
}

}  // namespace

Findings explain_defined_twice(Scene& scene, const Lines& lines) {
  return for_each_symbol(scene, lines, defined_twice);
}

Findings explain_mismatch(Scene& scene, const Lines& lines) {
  return for_each_symbol(scene, lines, mismatch);
}

}  // namespace cuda_budget
