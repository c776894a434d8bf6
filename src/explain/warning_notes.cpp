#include "explain/warning_notes.hpp"

#include <algorithm>
#include <vector>

#include "explain/where_tables.hpp"
#include "figures/register_caps.hpp"
#include "names/names.hpp"
#include "source/kernel_source.hpp"

namespace cuda_budget {
namespace {

/// A part of ptxas's reason, and what that reason means.
struct WarningReason {
  std::string_view part;
  std::string meaning;
};

std::vector<WarningReason> warning_reasons(const CompilerTerms& terms) {
  return {
      {"unable to determine register count",
       formatted("Only a block count in __launch_bounds__{} fixes the count at entry.",
                 terms.has_maxnreg ? ", or __maxnreg__," : "")},
      {"across compilation units",
       formatted("ptxas does that in relocatable code, which {} makes.", terms.relocatable)},
      {"in divergent path",
       "ptxas had to add a wgmma.fence in a branch that it cannot prove every thread takes."},
  };
}

std::string ignored_bound_text(const KernelCase& subject, const ArchLimits& limits) {
  const LaunchAttributes attributes = subject.inquiry.attributes.value_or(LaunchAttributes{});
  const std::string arch = subject.module.arch.name();
  const auto threads =
      attributes.max_threads ? attributes.max_threads : subject.kernel.launch_bound;
  if (threads > hardware::threads_per_block) return "A block can have at most 1,024 threads.";
  const std::string holds = formatted("an SM of {} holds {} threads and {} blocks", arch,
                                      commas(limits.threads), limits.blocks);
  if (!threads) return formatted("A block can have 1,024 threads, and {}.", holds);
  if (!attributes.min_blocks) {
    return formatted("At most {} of {} threads can be asked for: {}.",
                     counted(most_blocks(limits, *threads), "block"), commas(*threads), holds);
  }
  return formatted("{} asks for {} threads in {}, but {}.", attribute_text(attributes),
                   commas(*threads * *attributes.min_blocks),
                   counted(*attributes.min_blocks, "block"), holds);
}

Words consequences(const KernelCase& subject, const PerfWarning& warning) {
  const Inquiry& inquiry = subject.inquiry;
  const auto at = [](const std::optional<Location>& place) {
    return place ? " at " + brief_place(*place) : "";
  };
  const ArchLimits* limits = limits_of(subject.module.arch);
  Words lines;
  if (warning.kind == PerfWarningKind::setmaxnreg_ignored) {
    lines.push_back(
        formatted("So the setmaxnreg{} does nothing, and every warp keeps the same registers.",
                  at(inquiry.setmaxnreg_at)));
  } else if (warning.kind == PerfWarningKind::wgmma_serialised) {
    lines.push_back(formatted("So each wgmma{} finishes before the code after it starts.",
                              at(inquiry.wgmma_at)));
  } else if (warning.kind == PerfWarningKind::launch_bound_ignored && limits != nullptr) {
    lines.push_back(ignored_bound_text(subject, *limits));
  } else if (warning.kind == PerfWarningKind::register_cap_ignored && limits != nullptr) {
    lines.push_back(formatted("A cap can be from {} to {} registers.",
                              limits->lowest_register_cap(), hardware::registers_per_thread));
  }
  for (const WarningReason& reason : warning_reasons(terms_of(subject.module.compiler))) {
    if (contains(warning.text, reason.part)) lines.push_back(reason.meaning);
  }
  return lines;
}

}  // namespace

std::vector<Note> warning_notes(const KernelCase& subject) {
  std::vector<Note> notes;
  for (const PerfWarning& warning :
       subject.kernel.perf_warnings.value_or(std::vector<PerfWarning>{})) {
    const bool of_callee = warning.function && *warning.function != subject.kernel.mangled;
    Words lines = consequences(subject, warning);
    lines.insert(lines.begin(),
                 formatted("ptxas says{}: {}.",
                           of_callee ? " of " + quoted_name(readable(*warning.function).name) : "",
                           warning.text));
    notes.push_back(subject.at_kernel(join(lines, "\n")));
  }
  return notes;
}

bool has_only_an_ignored_bound(const Kernel& kernel) {
  return kernel.perf_warnings && !kernel.perf_warnings->empty() &&
         std::ranges::all_of(*kernel.perf_warnings, [](const PerfWarning& warning) {
           return warning.kind == PerfWarningKind::launch_bound_ignored;
         });
}

}  // namespace cuda_budget
