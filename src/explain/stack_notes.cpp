#include "explain/stack_notes.hpp"

#include <algorithm>

#include "explain/kernel_details.hpp"
#include "explain/register_notes.hpp"
#include "explain/where_tables.hpp"
#include "figures/occupancy.hpp"

namespace cuda_budget {
namespace {

std::string memory_text(Size bytes) {
  return formatted("{} MiB", commas((bytes + (1U << 19U)) >> 20U));
}

/// The path ends in the function that repeats.
Note cycle_note(const KernelCase& subject) {
  const std::vector<Share>& path = subject.kernel.stack_path;
  const auto start = std::ranges::find(path, path.back().name, &Share::name);
  const auto through_pointer = std::find_if(
      start + 1, path.end(), [](const Share& step) { return step.call != CallKind::direct; });
  if (through_pointer == path.end()) {
    return {
        place_of(path.back()),
        formatted("{} can call itself, so the stack has no bound and may overflow at run time.\n"
                  "Turn the recursion into a loop, or size the stack with cudaLimitStackSize.",
                  quoted_name(path.back().name))};
  }
  const Share& caller = *(through_pointer - 1);
  const auto& call = subject.inquiry.pointer_call_at;
  return {call ? call : place_of(caller),
          formatted("{} makes {} call, which counts as a call of every function of that prototype\n"
                    "whose address is taken. {} is one, so this recursion may never happen.\n"
                    "Call the function by its name, or size the stack with cudaLimitStackSize.",
                    quoted_name(caller.name),
                    through_pointer->call == CallKind::indirect ? "an indirect" : "a virtual",
                    quoted_name(through_pointer->name))};
}

Note unbounded_note(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  if (!kernel.stack_path.empty() && !kernel.uses_alloca) return cycle_note(subject);
  return subject.at_kernel(
      formatted("{}, so the stack has no bound and may overflow at run time.",
                kernel.uses_alloca ? "it reaches alloca()" : "the binary records no size for it"));
}

std::optional<std::string> frame_cause(const KernelCase& subject, const WhereRow& row) {
  const std::string bytes = counted(row.amount, "byte");
  const std::optional<Location> here =
      row.declared_at || row.at.empty() ? row.declared_at : row.at.front();
  const bool elsewhere = row.because_at && row.because_at != here;
  const std::string name = row.variable ? quoted_name(*row.variable) + ", " : "";
  const char* comma = row.variable ? "," : "";
  const std::string place = elsewhere ? brief_place(*row.because_at) : "this line";
  switch (row.kind) {
    case RowKind::indexed:
      return formatted(
          "{}{} of {}{} is on the stack, because {} indexes it at run time.\n"
          "Registers can hold an array only if every index is known at compile time.",
          name, row.variable && row.extents.empty() ? "a struct" : "an array", bytes, comma, place);
    case RowKind::address_taken:
      return formatted("{}a variable of {}{} is on the stack, because {} passes its address on.",
                       name, bytes, comma, place);
    case RowKind::argument_copy:
      return formatted("argument {} is copied to the stack, all {} of it{}.",
                       row.argument.value_or(0), bytes,
                       row.because_at ? formatted(", because {} needs its address", place) : "");
    case RowKind::printf_buffer:
      return formatted(
          "printf takes its arguments in {} of stack, even if the call never runs.\n"
          "Compiling the call out frees them.",
          bytes);
    case RowKind::maths:
      return formatted(
          "sin, cos and tan keep {} of stack for very large arguments, even if none occurs.\n"
          "sinpi and cospi need none.",
          bytes);
    case RowKind::spill_space: {
      const auto cap = cap_text(subject);
      return formatted("{} hold spilled registers{}.", bytes, cap ? ": " + *cap : "");
    }
    case RowKind::values:
    case RowKind::call:
    case RowKind::variable:
    case RowKind::shared_variable:
    case RowKind::rest:
    case RowKind::launch:
      break;
  }
  return std::nullopt;
}

std::optional<std::string> stack_cost(const KernelCase& subject, Size stack) {
  if (stack > hardware::stack)
    return "that is past the 512 KiB that a thread can have: it links, but cannot launch.";
  const ArchLimits* limits = limits_of(subject.module.arch);
  if (limits == nullptr || reserved_for_stack(*limits, stack) == 0) return std::nullopt;
  const std::string cost =
      limits->typical_gpu.empty()
          ? memory_text((stack - hardware::default_stack) * limits->threads) + " more for each SM"
          : formatted("about {} more on a typical {} GPU, the {}",
                      memory_text(reserved_for_stack(*limits, stack)),
                      Arch{subject.module.arch.number}.name(), limits->typical_gpu);
  return formatted("the driver reserves the stack for every thread that fits: {}.", cost);
}

}  // namespace

std::vector<Note> stack_notes(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  if (subject.violation.breach == Breach::may_be_low) {
    return {
        subject.at_kernel("optimised code does not record recursion, and this kernel keeps callees "
                          "that could recurse.\n" +
                          std::string(terms_of(subject.module.compiler).to_show_recursion))};
  }
  if (!kernel.stack) return {unbounded_note(subject)};
  std::vector<Note> notes;
  if (const WhereRow* row = subject.leading_row()) {
    if (const auto cause = frame_cause(subject, *row))
      notes.push_back(subject.at_row(*row, *cause));
  }
  if (const auto& path = kernel.stack_path; !path.empty()) {
    const Share& largest = *std::ranges::max_element(path, {}, &Share::amount);
    notes.push_back(
        {place_of(largest),
         formatted("{} has the largest frame, of {}, on the path {}.", quoted_name(largest.name),
                   counted(largest.amount.value_or(0), "byte"), chain_text(path))});
  }
  if (const auto cost = stack_cost(subject, *kernel.stack)) notes.push_back({{}, *cost});
  return notes;
}

}  // namespace cuda_budget
