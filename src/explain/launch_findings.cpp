#include "explain/launch_findings.hpp"

#include <algorithm>

#include "figures/launch_faults.hpp"
#include "figures/occupancy.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string extents_text(const Extents& extents) {
  Words parts;
  for (const std::optional<Size>& extent : extents) parts.push_back(extent ? commas(*extent) : "?");
  while (parts.size() > 1 && parts.back() == "1") parts.pop_back();
  return join(parts, " x ");
}

std::string roles_text(const Kernel& kernel) {
  Words roles;
  for (const WarpRole& role : kernel.roles) {
    roles.push_back(role.warpgroups ? formatted("{} in {}", role.registers,
                                                counted(*role.warpgroups, "warpgroup"))
                                    : std::to_string(role.registers));
  }
  return join(roles, " and ");
}

struct Wording {
  std::string problem;  ///< It continues "kernel 'k' ".
  std::string fix;
};

Wording overdrawn_wording(const Kernel& kernel) {
  Size asked = 0;
  Size warpgroups = 0;
  for (const WarpRole& role : kernel.roles) {
    asked += role.registers * role.warpgroups.value_or(0);
    warpgroups += role.warpgroups.value_or(0);
  }
  const Size at_start = round_up(kernel.registers.value_or(0), 8);
  return {formatted(
              "hangs: its setmaxnreg counts add up to {}, and its {} start with {} registers each",
              asked, counted(warpgroups, "warpgroup"), at_start),
          formatted("setmaxnreg asks for {}, so an increase waits for ever.\nLower the counts "
                    "until they add up to "
                    "{}, or let each thread start with {} through __launch_bounds__.",
                    roles_text(kernel), warpgroups * at_start,
                    round_up((asked + warpgroups - 1) / std::max<Size>(warpgroups, 1), 8))};
}

Wording shared_wording(LaunchFault fault, const Launch& launch, const KernelCase& subject) {
  const Size dynamic = launch.dynamic_shared.value_or(0);
  const Size own = subject.kernel.shared.value_or(0);
  const std::string takes =
      own == 0 ? formatted("is launched with {} bytes of shared memory", commas(dynamic))
               : formatted("is launched with {} bytes of shared memory, {} of them dynamic",
                           commas(own + dynamic), commas(dynamic));
  const ArchLimits* limits = limits_of(subject.module.arch);
  const Size most = limits != nullptr ? limits->shared_per_block : 0;
  if (fault == LaunchFault::shared_limit) {
    return {formatted("{}, and a block can have {}", takes, commas(most)),
            formatted("ask for at most {} bytes of dynamic shared memory.",
                      commas(most - std::min(most, own)))};
  }
  const std::string call = formatted(
      "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {})", dynamic);
  if (fault == LaunchFault::small_opt_in)
    return {formatted("{}, and has opted in to only {}", takes,
                      commas(launch.opt_ins.dynamic_shared.value_or(0))),
            "raise the opt-in:\n" + call};
  return {takes + ", and has no opt-in",
          formatted(
              "more than {} bytes need this before the launch, and no host code here does it:\n{}",
              commas(hardware::static_shared), call)};
}

Wording cluster_wording(LaunchFault fault, const Launch& launch, const KernelCase& subject) {
  const std::string cluster =
      extents_text(subject.kernel.cluster.value_or(launch.cluster.value_or(Extents{})));
  const std::string has = formatted("has clusters of {} blocks", cluster);
  if (fault == LaunchFault::no_clusters)
    return {has + ", which need sm_90 or later", "leave the cluster out on this architecture."};
  if (fault == LaunchFault::cluster_size) {
    return {formatted("{}, and no attribute allows more than {}", has, most_cluster_blocks),
            formatted("use at most {} blocks, which every GPU with clusters takes.",
                      portable_cluster_blocks)};
  }
  if (fault == LaunchFault::no_cluster_opt_in) {
    return {has + ", and has no opt-in",
            formatted(
                "more than {} blocks need this before the launch, and no host code here does it:\n"
                "cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)",
                portable_cluster_blocks)};
  }
  if (fault == LaunchFault::other_cluster)
    return {formatted("{}, and is launched with clusters of {}", has,
                      extents_text(launch.cluster.value_or(Extents{}))),
            "name the cluster in only one of the two places."};
  return {formatted("{}, and is launched with a grid of {}", has, extents_text(launch.grid)),
          "round each extent of the grid up to a multiple of the cluster's."};
}

Wording wording_of(LaunchFault fault, const Launch& launch, const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  const std::string with_block =
      formatted("is launched with {} threads", extents_text(launch.block));
  const std::string largest =
      commas(kernel.max_threads_per_block.value_or(hardware::threads_per_block));
  const Size threads = product_of(launch.block).value_or(0);
  if (fault == LaunchFault::overdrawn) return overdrawn_wording(kernel);
  if (fault >= LaunchFault::no_clusters) return cluster_wording(fault, launch, subject);
  if (fault >= LaunchFault::shared_limit) return shared_wording(fault, launch, subject);
  if (fault == LaunchFault::block_shape)
    return {with_block + ", which no GPU allows",
            formatted("a block can have from 1 to {} threads of this kernel, and at most 64 in z.",
                      largest)};
  if (fault == LaunchFault::grid_shape)
    return {
        formatted("is launched with a grid of {}, which no GPU allows", extents_text(launch.grid)),
        "a grid's x can be from 1 to 2,147,483,647, and its y and z from 1 to 65,535."};
  if (fault == LaunchFault::required_block)
    return {
        formatted("{}, and requires {}", with_block, commas(kernel.required_threads.value_or(0))),
        "launch it with the block that it requires."};
  if (fault == LaunchFault::launch_bound) {
    const std::string bound = commas(kernel.launch_bound.value_or(0));
    return {formatted("{}, and its __launch_bounds__ allows {}", with_block, bound),
            formatted("launch at most {} threads, or raise the bound.", bound)};
  }
  return {formatted("{}, and its {} registers allow {}", with_block, kernel.registers.value_or(0),
                    largest),
          formatted("launch at most {} threads{}.", largest,
                    threads == 0 ? ""
                                 : formatted(", or give it __launch_bounds__({}).\nptxas then "
                                             "makes it fit, and may spill to do so",
                                             threads))};
}

std::string consequence_of(LaunchFault fault, const Launch& launch, const KernelCase& subject) {
  const std::string_view error = error_for(fault, subject.module.toolkit);
  std::string text = error.empty() ? "the launch succeeds, and the kernel never ends"
                                   : formatted("the launch would return {}", error);
  if (launch.excuse == Excuse::other_arch)
    text += formatted(" on {}; it works on another architecture of this build",
                      subject.module.arch.name());
  if (launch.excuse == Excuse::chosen_by_gpu)
    text += formatted(" on {}; the code looks at the GPU, so it may never run there",
                      subject.module.arch.name());
  return text;
}

}  // namespace

void word_launch_errors(const KernelCase& subject, Finding& finding) {
  constexpr std::size_t most_launches = 4;
  std::vector<std::pair<Launch, WhereRow>> launches = subject.inquiry.launches;
  if (launches.empty()) launches.emplace_back().first.fault = fault_of_kernel(subject.kernel);
  const std::string kernel = "kernel " + quoted_name(subject.kernel.name);
  for (std::size_t i = 0; i < std::min(launches.size(), most_launches); ++i) {
    const auto& [launch, row] = launches[i];
    const LaunchFault fault = launch.fault.value_or(LaunchFault::block_shape);
    const Wording wording = wording_of(fault, launch, subject);
    const std::optional<Location> at = row.at.empty() ? subject.at_kernel("").at : row.at.front();
    const bool has_line = at && at->line;
    const std::string where =
        has_line || launch.function.empty() ? "" : "in " + quoted_name(launch.function) + ", ";
    if (i == 0) {
      if (at) finding.at = at;
      finding.headline = kernel + " " + wording.problem;
      finding.summary = where + consequence_of(fault, launch, subject);
    }
    finding.notes.push_back({at, i == 0 ? wording.fix
                                        : formatted("{}it {} too.\n{}", where, wording.problem,
                                                    consequence_of(fault, launch, subject) + ".")});
    if (launch.calls.size() > 1 && row.at.size() > 1)
      finding.notes.push_back({row.at[1], "that launch is called from here."});
  }
  if (launches.size() > most_launches)
    finding.notes.push_back({{},
                             formatted("{} more of its launches fail. The JSON report lists them.",
                                       launches.size() - most_launches)});
}

std::string describe_launch(const Launch& launch) {
  std::string text =
      formatted("{}blocks of {} thread{}", launch.is_cooperative ? "cooperative " : "",
                extents_text(launch.block), product_of(launch.block) == 1U ? "" : "s");
  if (launch.dynamic_shared != 0U)
    text += formatted(" and {} bytes of dynamic shared memory",
                      launch.dynamic_shared ? commas(*launch.dynamic_shared) : "?");
  if (launch.fault) return text + ": it cannot work";
  if (launch.occupancy)
    text += formatted(": occupancy {}, {} for each SM", percent(*launch.occupancy),
                      counted(launch.resident_blocks.value_or(0), "block"));
  return text;
}

std::vector<Note> special_launch_notes(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  std::vector<Note> notes;
  const std::optional<Location>& roles_at = subject.inquiry.setmaxnreg_at;
  if (is_overdrawn(kernel)) {
    const Wording wording = overdrawn_wording(kernel);
    notes.push_back(subject.at_kernel(formatted("it {}.\n{}", wording.problem, wording.fix)));
  } else if (!kernel.roles.empty()) {
    notes.push_back(
        subject.at_kernel(formatted("setmaxnreg gives its warpgroups {} registers, out of the {} "
                                    "that each thread starts with.\n"
                                    "Were it to start with too few for their sum, it would hang.",
                                    roles_text(kernel), kernel.registers.value_or(0))));
  }
  if (!notes.empty() && roles_at) notes.back().at = roles_at;
  const auto cooperative = std::ranges::find_if(kernel.launches, [](const Launch& launch) {
    return launch.is_cooperative && launch.resident_blocks > 0U;
  });
  if (cooperative != kernel.launches.end()) {
    const Size each = cooperative->resident_blocks.value_or(1);
    const std::optional<Size> grid = product_of(cooperative->grid);
    notes.push_back(subject.at_kernel(formatted(
        "its launch is cooperative, so the whole grid must be resident: at most {} for each SM.{}",
        counted(each, "block"),
        grid ? formatted("\nIts grid of {} needs a GPU with {} SMs.", commas(*grid),
                         commas((*grid + each - 1) / each))
             : "")));
  }
  return notes;
}

}  // namespace cuda_budget
