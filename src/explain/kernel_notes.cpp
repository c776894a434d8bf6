#include "explain/kernel_notes.hpp"

#include <algorithm>
#include <map>

#include "explain/fix_notes.hpp"
#include "explain/kernel_details.hpp"
#include "explain/register_notes.hpp"
#include "explain/stack_notes.hpp"
#include "explain/warning_notes.hpp"
#include "explain/where_tables.hpp"
#include "names/names.hpp"
#include "probe/causes.hpp"
#include "source/lambdas.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<Note> shared_memory_notes(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  const WhereRow* row = subject.leading_row();
  if (row != nullptr && row->kind == RowKind::spill_space) return {shared_spills_note(subject)};
  std::vector<Note> notes;
  Size listed = 0;
  for (const Share& variable : kernel.shared_variables) listed += variable.amount.value_or(0);
  if (subject.module.kind == ModuleKind::rdc && listed > 0 && kernel.shared > 2 * listed) {
    notes.push_back(subject.at_kernel(
        formatted("its variables take only {}. The rest is gaps that nvlink left between them.",
                  counted(listed, "byte"))));
  }
  const auto advice = [](const std::string& name) {
    return quoted_name(name) +
           " is the largest. A kernel holds the shared variables of all functions that it can "
           "reach.\n"
           "Shrink it, or take it from dynamic shared memory, which may pass 48 KiB by opt-in.";
  };
  if (!kernel.shared_variables.empty()) {
    const Share& largest = kernel.shared_variables.front();
    notes.push_back({place_of(largest), advice(largest.name)});
  } else if (row != nullptr) {
    notes.push_back(subject.at_row(*row, advice(row->what.value_or(""))));
  }
  return notes;
}

std::vector<Note> literal_notes(const KernelCase& subject) {
  return {subject.at_kernel(
      "these are numbers written in the code, which the compiler keeps in constant bank 2.\n"
      "They are not __constant__ data. A __device__ table that is not const keeps them out of the "
      "bank.")};
}

std::vector<Note> code_notes(const KernelCase& subject) {
  const WhereRow* row = subject.leading_row();
  if (row == nullptr || !row->inlined) return {};
  return {subject.at_row(
      *row, formatted("{} is inlined{}, and takes {} of the code.", quoted_name(*row->inlined),
                      row->copies ? formatted(" {} times", commas(*row->copies)) : "",
                      counted(row->amount, "byte")))};
}

Note lambda_note(const KernelCase& subject) {
  constexpr std::string_view advice =
      "\nKeep large data in device memory, and capture a pointer to it.";
  const auto& lambda = subject.inquiry.lambda_at;
  if (!lambda) {
    return subject.at_kernel(formatted(
        "an argument holds a lambda, which is passed with a copy of all that it captures.{}",
        advice));
  }
  return {lambda,
          formatted("this lambda is passed to the kernel with a copy of all that it captures.{}",
                    advice)};
}

std::vector<Note> argument_notes(const KernelCase& subject) {
  if (mentions_lambda(largest_argument_type(subject.kernel).value_or("")))
    return {lambda_note(subject)};
  const std::vector<Share> arguments = arguments_of(subject.kernel);
  if (arguments.empty())
    return {subject.at_kernel("the sizes of its arguments could not be found.")};
  if (arguments.front().amount > pointer_bytes) {
    return {
        subject.at_kernel(formatted("argument {} is passed by value, in constant bank 0. Pass a "
                                    "pointer to it in device memory.",
                                    shortened(arguments.front().name)))};
  }
  return {subject.at_kernel(
      arguments.size() == 1
          ? "its one argument is no larger than a pointer."
          : formatted(
                "none of its {} arguments is larger than a pointer. One pointer to a struct in\n"
                "device memory can stand for them all.",
                arguments.size()))};
}

/// How the file was compiled can outweigh anything in its source.
std::vector<Note> build_notes(const KernelCase& subject) {
  std::vector<Note> notes;
  const auto& source = subject.kernel.origin.source;
  if (subject.inquiry.debug) {
    notes.push_back({source, std::string(terms_of(subject.module.compiler).unoptimised)});
  }
  if (subject.inquiry.outside_lto) {
    notes.push_back({source,
                     "the link uses LTO, but this file is not compiled for it, so nothing from "
                     "another file is\n"
                     "inlined into its kernels. CMake sets INTERPROCEDURAL_OPTIMIZATION for each "
                     "target alone."});
  }
  return notes;
}

/// A build that passes runs no probe, and nor does a failing one past its first few causes.
bool was_not_traced(const KernelCase& subject) {
  const Violation& violation = subject.violation;
  const Resource resource = resource_behind(violation);
  return (resource == Resource::regs || resource == Resource::spills ||
          resource == Resource::stack) &&
         figure_of(subject.kernel, resource).value > 0 && violation.where.empty() &&
         !violation.obstacle && !subject.inquiry.attributes;
}

}  // namespace

Note KernelCase::at_kernel(std::string text) const {
  if (kernel.declared_at) return {kernel.declared_at, std::move(text)};
  return {inquiry.defined_at ? inquiry.defined_at : kernel.origin.source, std::move(text)};
}

const WhereRow* KernelCase::leading_row() const {
  const auto row = std::ranges::find_if(violation.where, [](const WhereRow& each) {
    return each.kind != RowKind::rest && (!each.at.empty() || each.kind != RowKind::call);
  });
  return row == violation.where.end() ? nullptr : &*row;
}

Note KernelCase::at_row(const WhereRow& row, std::string text) const {
  if (row.declared_at) return {row.declared_at, std::move(text)};
  return row.at.empty() ? at_kernel(std::move(text)) : Note{row.at.front(), std::move(text)};
}

bool is_promoted_warning(const Violation& violation) {
  return violation.authority == Authority::toolchain && violation.toolchain_limit == 0;
}

std::string quoted_name(const std::string& name) { return "'" + shortened(name) + "'"; }

std::string chain_text(const std::vector<Share>& chain) {
  constexpr std::size_t at_each_end = 3;
  Words names;
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i < at_each_end || i + at_each_end >= chain.size()) {
      names.push_back(shortened(chain[i].name, 32));
    } else if (i == at_each_end) {
      names.emplace_back("...");
    }
  }
  return join(names, " -> ");
}

std::vector<Note> kernel_notes(const KernelCase& subject) {
  // A resource that is not here gets its headline and breakdown, and no advice.
  static const std::map<Resource, std::vector<Note> (*)(const KernelCase&)> writers = {
      {Resource::regs, register_notes},         {Resource::smem, shared_memory_notes},
      {Resource::stack, stack_notes},           {Resource::spills, spill_notes},
      {Resource::params, argument_notes},       {Resource::literals, literal_notes},
      {Resource::threads, launch_notes},        {Resource::occupancy, launch_notes},
      {Resource::perf_warnings, warning_notes}, {Resource::code, code_notes},
  };
  std::vector<Note> notes;
  if (const auto writer = writers.find(subject.violation.resource); writer != writers.end()) {
    notes = writer->second(subject);
  }
  if (subject.violation.resource == Resource::occupancy &&
      has_only_an_ignored_bound(subject.kernel))
    append(notes, warning_notes(subject));
  append(notes, build_notes(subject));
  append(notes, fix_notes(subject));
  if (was_not_traced(subject)) {
    notes.push_back(subject.at_kernel(
        "`cuda-budget why KERNEL BUILD_FOLDER --lines` traces this to source lines."));
  }
  if (subject.module.kind == ModuleKind::unlinked) {
    notes.push_back({{}, "these objects are not linked yet, so the figure is a lower bound."});
  }
  return notes;
}

}  // namespace cuda_budget
