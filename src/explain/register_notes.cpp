#include "explain/register_notes.hpp"

#include <algorithm>

#include "explain/kernel_details.hpp"
#include "explain/launch_findings.hpp"
#include "explain/where_tables.hpp"
#include "figures/occupancy.hpp"
#include "source/kernel_source.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string holder_text(const WhereRow& row) {
  if (row.variable) return quoted_name(*row.variable) + " holds";
  return row.inlined ? quoted_name(*row.inlined) + " is inlined, and fills" : "this line fills";
}

Note holder_note(const KernelCase& subject, const WhereRow& row) {
  if (row.kind == RowKind::call) {
    return subject.at_row(
        row, formatted("{} takes {} by the calling convention, even if the call never runs.",
                       row.what.value_or("this call"), counted(row.amount, "register")));
  }
  // No single edit to so small a part could matter.
  constexpr Size thin_share = 8;
  if (row.amount * thin_share < (row.role > 0 ? row.role : subject.kernel.registers)) {
    return subject.at_kernel(formatted(
        "the pressure is spread thinly: no variable, function or line holds more than {}.",
        counted(row.amount, "register")));
  }
  std::string text = formatted("{} {} of the registers that are live at the peak", holder_text(row),
                               commas(row.amount));
  if (row.unrolled) text += ".\nA loop around it is unrolled, which multiplies them";
  if (row.held_across)
    text += formatted(".\n{} live through {}", row.amount == 1 ? "It stays" : "They stay",
                      held_text(row));
  return subject.at_row(row, text + ".");
}

Note hungriest_callee_note(const std::vector<Share>& chain) {
  std::string text =
      formatted("{} sets the count: a kernel needs the registers of its hungriest callee.\n{}",
                quoted_name(chain.back().name), chain_text(chain));
  if (std::ranges::any_of(chain, [](const Share& step) { return step.call != CallKind::direct; })) {
    text +=
        "\nAn indirect or virtual call counts every function of that prototype whose address is "
        "taken.";
  }
  return {place_of(chain.back()), text};
}

std::vector<Note> register_source_notes(const KernelCase& subject) {
  std::vector<Note> notes;
  if (const WhereRow* row = subject.leading_row()) notes.push_back(holder_note(subject, *row));
  if (!subject.kernel.register_chain.empty())
    notes.push_back(hungriest_callee_note(subject.kernel.register_chain));
  return notes;
}

/// What keeps more or larger blocks off a multiprocessor.
std::optional<std::string> limiter_text(const KernelCase& subject, const ArchLimits& limits,
                                        const Demand& demand, const Occupancy& occupancy) {
  // A baseline asks for the block that it has, whatever launch the rules describe.
  const bool is_drop =
      subject.violation.baseline && subject.violation.resource == Resource::threads;
  const Size asked =
      is_drop ? static_cast<Size>(subject.violation.limit.value_or(0)) : occupancy.threads;
  switch (subject.violation.limited_by.value_or(occupancy.limited_by)) {
    case Limiter::registers:
      if (subject.violation.resource != Resource::threads && occupancy.blocks > 0)
        return std::nullopt;
      return formatted("it has {}, and a block of {} allows {}.",
                       counted(demand.registers, "register"), commas(asked),
                       registers_for_block(limits, asked));
    case Limiter::launch_bounds:
      return formatted("its __launch_bounds__ caps the block at {}.",
                       counted(demand.launch_bound.value_or(0), "thread"));
    case Limiter::required_size:
      return formatted("it requires blocks of exactly {}.",
                       counted(demand.required_threads.value_or(0), "thread"));
    case Limiter::shared_memory:
      return formatted(
          "a block takes {} static and {} dynamic bytes of shared memory. One block can have "
          "{},\nand an SM holds {}.",
          commas(demand.shared), commas(demand.dynamic_shared), commas(limits.shared_per_block),
          commas(limits.shared));
    case Limiter::barriers:
      return formatted("a block takes {} of an SM's {} named barriers.", demand.barriers,
                       limits.barriers);
    case Limiter::tensor_memory:
      return formatted("it allocates {}tensor memory, so an SM holds only {}.",
                       subject.kernel.tensor_columns
                           ? counted(*subject.kernel.tensor_columns, "column") + " of "
                           : "",
                       counted(occupancy.blocks, "block"));
    case Limiter::warp_roles:
      return std::nullopt;
    case Limiter::hardware:
    case Limiter::block_size:
      break;
  }
  return formatted(
      "an SM holds {} blocks and {} threads, and blocks of {} cannot fill it. Choose another size.",
      limits.blocks, commas(limits.threads), commas(occupancy.threads));
}

}  // namespace

std::optional<std::string> cap_text(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  const auto& attributes = subject.inquiry.attributes;
  const auto cap = subject.violation.resource == Resource::regs ? subject.violation.toolchain_limit
                                                                : kernel.register_cap;
  std::string source = attribute_text(attributes.value_or(LaunchAttributes{}));
  if (source.empty() && kernel.launch_bound)
    source = "a launch bound of " + counted(*kernel.launch_bound, "thread");
  if (const CompilerTerms& terms = terms_of(subject.module.compiler); source.empty() && cap) {
    source = formatted("{}{}", attributes || !terms.has_maxnreg ? "" : "__maxnreg__ or ",
                       terms.register_cap);
  }
  if (source.empty()) return std::nullopt;
  if (!cap)
    return formatted("the kernel has {}, and ptxas gave it {}", source,
                     counted(kernel.registers.value_or(0), "register"));
  return formatted("{} caps the kernel at {}", source, counted(*cap, "register"));
}

std::vector<Note> register_notes(const KernelCase& subject) {
  std::vector<Note> notes = register_source_notes(subject);
  if (const auto cap = subject.violation.toolchain_limit ? cap_text(subject) : std::nullopt) {
    notes.push_back(subject.at_kernel(*cap + ", but not what it calls."));
  }
  if (!subject.kernel.roles.empty()) notes.push_back(special_launch_notes(subject).front());
  return notes;
}

Note shared_spills_note(const KernelCase& subject) {
  const std::string text =
      "the pragma enable_smem_spilling lets ptxas spill registers to shared memory.\n"
      "They count as shared memory, for every thread of the largest block.";
  const auto& pragma = subject.inquiry.spills_to_shared;
  return pragma ? Note{pragma, text} : subject.at_kernel(text);
}

std::vector<Note> spill_notes(const KernelCase& subject) {
  std::vector<Note> notes;
  if (const WhereRow* row = subject.leading_row()) {
    notes.push_back(subject.at_row(
        *row,
        formatted("the values that {} take {} of the spilled bytes.",
                  replace_all(holder_text(*row), " is inlined, and", ""), commas(row->amount))));
  }
  if (subject.inquiry.spills_to_shared) notes.push_back(shared_spills_note(subject));
  if (const WhereRow* row = subject.leading_row(); row != nullptr && row->role > 0) {
    notes.push_back(
        subject.at_row(*row, formatted("setmaxnreg holds this code to {} registers.", row->role)));
  } else if (subject.kernel.registers == hardware::registers_per_thread) {
    notes.push_back(subject.at_kernel("it already has all 255 registers that a thread can have."));
  } else if (const auto cap = cap_text(subject)) {
    notes.push_back(subject.at_kernel(*cap + "."));
  }
  return notes;
}

std::vector<Note> launch_notes(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  const ArchLimits* limits = limits_of(subject.module.arch);
  const auto demand = demand_of(kernel, subject.violation.dynamic_shared);
  if (!demand || limits == nullptr || !kernel.occupancy) return {};
  std::vector<Note> notes;
  if (subject.violation.limited_by == Limiter::registers) notes = register_source_notes(subject);
  if (const auto text = limiter_text(subject, *limits, *demand, *kernel.occupancy))
    notes.push_back(subject.at_kernel(*text));
  if (subject.violation.limited_by == Limiter::shared_memory && subject.inquiry.spills_to_shared) {
    notes.push_back(shared_spills_note(subject));
  }
  append(notes, special_launch_notes(subject));
  return notes;
}

}  // namespace cuda_budget
