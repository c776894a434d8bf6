#include "figures/logged_figures.hpp"

#include <algorithm>
#include <map>

#include "figures/logged_warnings.hpp"

namespace cuda_budget {
namespace {

/// The lines of the log that may be about one cubin, by function and kernel. Under an empty kernel
/// are all of a function's lines.
using Lines =
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const LoggedFunction*>>;

/// What the machine code shows of a function, to hold a line of the log against.
struct Shown {
  std::optional<Spills> spills;
  std::optional<Size> frame = std::nullopt;
  std::optional<Size> frame_stores = std::nullopt;
  Spills unlogged = {};

  [[nodiscard]] bool allows_spills_of(const LoggedFunction& line) const {
    if (!line.spill_stores) return true;
    const Size stores = *line.spill_stores + unlogged.stores;
    if (spills)
      return stores >= spills->stores && stores <= spills->stores + spills->doubtful_stores;
    return !frame_stores || stores <= *frame_stores;
  }
  [[nodiscard]] bool allows(const LoggedFunction& line) const {
    return (!frame || !line.frame || frame == line.frame) && allows_spills_of(line);
  }
};

/// `under` is the kernel whose own copy of the function is meant, or nothing.
std::optional<Spills> spills_of(const Lines& lines, std::string_view under, std::string_view name,
                                const Shown& shown) {
  auto entry = lines.find({name, under});
  if (entry == lines.end()) entry = lines.find({name, {}});
  if (entry == lines.end()) return shown.spills;
  std::vector<const LoggedFunction*> found = entry->second;
  const auto agree = [&] {
    return std::ranges::all_of(found, [&](const LoggedFunction* line) {
      return line->spills() == found.front()->spills();
    });
  };
  if (!agree())
    std::erase_if(found, [&](const LoggedFunction* line) { return !shown.allows(*line); });
  auto logged = !found.empty() && agree() ? found.front()->spills() : std::nullopt;
  // Where the two disagree, the machine code is right.
  if (!logged || (shown.spills && !shown.allows_spills_of(*found.front()))) return shown.spills;
  return *logged += shown.unlogged;
}

void apply_lines(Image& image, const Lines& lines) {
  for (Function& function : image.functions) {
    if (function.spills_to_shared) continue;
    function.spills =
        spills_of(lines, {}, function.mangled,
                  {function.spills, function.frame, function.frame_stores, function.helper_spills});
    for (EmbeddedCallee& callee : function.embedded) {
      callee.spills = spills_of(lines, function.mangled, callee.mangled, {callee.spills});
    }
  }
}

}  // namespace

void apply_spills(std::vector<Image>& images, const ToolchainLog& log) {
  const std::vector<PtxasRun>& runs = log.runs;
  if (runs.empty()) return;
  std::vector<Image*> cubins;
  for (Image& image : images) {
    if (image.code == Code::machine) cubins.push_back(&image);
  }
  const auto may_be_for = [](const PtxasRun& run, const Image* image) {
    return !run.arch || run.arch->number == image->arch.number;
  };
  // A log of device functions alone names no architecture. With one thread, nvcc runs ptxas in the
  // order of the cubins. With more, only a function's own code can tell which line is its own.
  const bool in_order = !log.in_any_order && std::ranges::equal(runs, cubins, may_be_for);
  for (std::size_t i = 0; i < cubins.size(); ++i) {
    Lines lines;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (in_order ? run != i : !may_be_for(runs[run], cubins[i])) continue;
      for (const LoggedFunction& line : runs[run].functions) {
        lines[{line.mangled, {}}].push_back(&line);
        if (!line.under.empty()) lines[{line.mangled, line.under}].push_back(&line);
      }
      apply_warnings(*cubins[i], runs[run], ptx_of(images, *cubins[i]));
    }
    apply_lines(*cubins[i], lines);
  }
}

void apply_figures(Image& ptx, const PtxasRun& run) {
  apply_warnings(ptx, run, &ptx);
  std::map<std::string_view, const LoggedFunction*> logged;
  for (const LoggedFunction& function : run.functions) logged[function.mangled] = &function;
  for (Function& function : ptx.functions) {
    const auto found = logged.find(function.mangled);
    if (found == logged.end() || !found->second->registers) continue;
    function.registers = found->second->registers;
    function.spills = found->second->spills();
    function.shared = found->second->shared;
  }
}

}  // namespace cuda_budget
