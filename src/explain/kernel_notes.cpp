#include "explain/kernel_notes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/occupancy.hpp"
#include "explain/kernel_details.hpp"
#include "format/spelling.hpp"
#include "model/names.hpp"

namespace cuda_budget {
namespace {

std::string quoted(const std::string& name) { return "'" + shortened(name) + "'"; }
std::optional<Location> place_of(const Kernel& kernel) {
  return kernel.declared_at ? kernel.declared_at : kernel.origin.source;
}

std::string memory_text(Size bytes) {
  return fmt::format("{} MiB", commas((bytes + (1U << 19U)) >> 20U));
}

class KernelNotes {
 public:
  KernelNotes(const Module& module, const Kernel& kernel, const Violation& violation)
      : module_(&module),
        kernel_(&kernel),
        violation_(&violation),
        limits_(limits_of(module.arch)) {}

  std::vector<Note> write() && {
    // A resource that is not here gets its headline and breakdown, and no advice.
    static const std::map<Resource, void (KernelNotes::*)()> writers = {
        {Resource::regs, &KernelNotes::on_registers},
        {Resource::smem, &KernelNotes::on_shared_memory},
        {Resource::stack, &KernelNotes::on_stack},
        {Resource::spills, &KernelNotes::on_spills},
        {Resource::params, &KernelNotes::on_arguments},
        {Resource::literals, &KernelNotes::on_literals},
        {Resource::threads, &KernelNotes::on_launch},
        {Resource::occupancy, &KernelNotes::on_launch},
    };
    if (const auto writer = writers.find(violation_->resource); writer != writers.end())
      (this->*writer->second)();
    if (module_->kind == ModuleKind::unlinked) {
      notes_.push_back({{}, "these objects are not linked yet, so the figure is a lower bound."});
    }
    return std::move(notes_);
  }

 private:
  void add(std::string text) { notes_.push_back({place_of(*kernel_), std::move(text)}); }

  void on_register_source() {
    if (kernel_->register_chain.empty()) {
      const bool inlined =
          module_->kind == ModuleKind::lto || module_->kind == ModuleKind::whole_program;
      add(inlined ? fmt::format("{} compiles each kernel with its callees as one, so no call chain "
                                "is left to show.",
                                module_->kind == ModuleKind::lto ? "-dlto" : "without -rdc, ptxas")
                  : "the count is the kernel's own, with whatever was inlined into it.");
      return;
    }
    const Share& culprit = kernel_->register_chain.back();
    std::string text =
        fmt::format("{} sets the count: a kernel needs the registers of its hungriest callee.",
                    quoted(culprit.name));
    if (std::ranges::any_of(kernel_->register_chain,
                            [](const Share& step) { return step.call != CallKind::direct; })) {
      text +=
          "\nAn indirect or virtual call counts every function of that signature whose address is "
          "taken.";
    }
    notes_.push_back({place_of(culprit), text});
  }

  void on_registers() {
    on_register_source();
    const std::string cap = amount_text(Resource::regs, violation_->limit.value_or(0));
    if (violation_->toolchain_limit) {
      add(fmt::format(
          "{} caps the kernel at {}, but not what it calls.\n"
          "Loosen that, inline the callee, or compile its file with -maxrregcount={}.",
          kernel_->launch_bound ? fmt::format("__launch_bounds__({})", *kernel_->launch_bound)
                                : "__maxnreg__ or -maxrregcount",
          counted(*violation_->toolchain_limit, "register"), *violation_->toolchain_limit));
    } else if (!kernel_->register_chain.empty()) {
      notes_.back().text += fmt::format(
          "\nKeep fewer values live in it, or compile its file with -maxrregcount={}; either may "
          "spill.",
          cap);
    } else {
      notes_.back().text += fmt::format(
          "\nKeep fewer values live, or cap it with __maxnreg__({}) (CUDA 12.4 and later), which "
          "may spill.",
          cap);
    }
  }

  void on_shared_memory() {
    on_shared_gaps();
    const auto& variables = kernel_->shared_variables;
    if (variables.empty()) {
      add("its variables cannot be named, because no PTX was kept with this code.");
      return;
    }
    notes_.push_back(
        {place_of(variables.front()),
         fmt::format(
             "{} is the largest. A kernel holds the shared variables of all functions that it can "
             "reach.\n"
             "Shrink it, or take it from dynamic shared memory, which may pass 48 KiB by opt-in.",
             quoted(variables.front().name))});
  }

  void on_shared_gaps() {
    Size listed = 0;
    for (const Share& variable : kernel_->shared_variables) listed += variable.amount.value_or(0);
    if (module_->kind != ModuleKind::rdc || listed == 0 || kernel_->shared <= 2 * listed) return;
    add("most of it is gaps, which nvlink can leave around variables that several kernels reach.\n"
        "Inline their functions, or use dynamic shared memory.");
  }

  void on_stack() {
    const auto& path = kernel_->stack_path;
    if (violation_->breach == Breach::may_be_low) {
      add("optimised code does not record recursion, and this kernel keeps callees that could "
          "recurse.\n"
          "Keep its PTX (no -real suffix on the architecture), or link with -rdc and without "
          "-dlto.");
    } else if (!kernel_->stack && !path.empty() && !kernel_->uses_alloca) {
      notes_.push_back(
          {place_of(path.back()),
           fmt::format(
               "{} can call itself, so the stack has no bound and may overflow at run time.\n"
               "Turn the recursion into a loop, or size the stack with cudaLimitStackSize.",
               quoted(path.back().name))});
    } else if (!kernel_->stack) {
      add(fmt::format("it reaches {}, so the stack has no bound and may overflow at run time.",
                      kernel_->uses_alloca ? "alloca()" : "recursion"));
    } else {
      const auto largest = std::ranges::max_element(path, {}, &Share::amount);
      notes_.push_back(
          {path.empty() ? place_of(*kernel_) : place_of(*largest),
           fmt::format(
               "{} has the largest frame. Local arrays that are indexed at run time live there.",
               quoted(path.empty() ? kernel_->name : largest->name))});
      on_stack_cost(*kernel_->stack);
    }
  }

  void on_stack_cost(Size stack) {
    if (stack > hardware::stack) {
      notes_.back().text +=
          "\nThat is past the 512 KiB that a thread can have: it links, but cannot launch.";
    } else if (limits_ != nullptr && reserved_for_stack(*limits_, stack) > 0) {
      const std::string cost =
          limits_->typical_gpu.empty()
              ? memory_text((stack - hardware::default_stack) * limits_->threads) +
                    " more for each SM"
              : fmt::format("about {} more on a typical {} GPU, the {}",
                            memory_text(reserved_for_stack(*limits_, stack)),
                            Arch{module_->arch.number}.name(), limits_->typical_gpu);
      notes_.back().text +=
          fmt::format("\nThe driver reserves it for every thread that fits: {}.", cost);
    }
  }

  void on_spills() {
    std::string text = "values that did not fit in registers go to local memory.";
    if (kernel_->register_cap) {
      text += fmt::format("\nThe kernel is capped at {}{}: raise that, or keep fewer values live.",
                          counted(*kernel_->register_cap, "register"),
                          kernel_->launch_bound ? " by __launch_bounds__" : "");
    }
    if (module_->kind == ModuleKind::rdc || module_->kind == ModuleKind::unlinked ||
        !kernel_->spill_functions.empty()) {
      text +=
          "\nA few bytes may be call overhead: under -rdc, ptxas counts saved registers as spills.";
    }
    add(text);
  }

  void on_literals() {
    add("these are numbers written in the code, which the compiler keeps in constant bank 2. They "
        "are not\n"
        "__constant__ data. Move them to a __device__ const table, or compile with\n"
        "-Xptxas --disable-optimizer-constants.");
  }

  void on_arguments() {
    const auto arguments = arguments_of(*kernel_);
    add(fmt::format(
        "{} is passed by value, in constant bank 0. Pass a pointer to it in device memory.",
        arguments.empty() ? "every argument" : "argument " + shortened(arguments.front().name)));
  }

  void on_launch() {
    const auto demand = demand_of(*kernel_, violation_->dynamic_shared);
    if (!demand || limits_ == nullptr || !kernel_->occupancy) return;
    const Occupancy& occupancy = *kernel_->occupancy;
    const bool about_block = violation_->resource == Resource::threads || occupancy.blocks == 0;
    const Size registers = registers_for_block(*limits_, occupancy.threads);
    switch (about_block ? largest_block(*limits_, *demand).limited_by : occupancy.limited_by) {
      case Limiter::registers:
        if (about_block) {
          add(fmt::format("it has {}, and a block of {} allows {}.",
                          counted(demand->registers, "register"), commas(occupancy.threads),
                          registers));
        }
        on_register_source();
        break;
      case Limiter::launch_bounds:
        add(
            fmt::format("__launch_bounds__({}) caps the block. If it is there to cap registers, "
                        "use __maxnreg__({})\n"
                        "(CUDA 12.4 and later), which caps registers without capping the block.",
                        kernel_->launch_bound.value_or(0),
                        std::min(registers, kernel_->register_cap.value_or(registers))));
        break;
      case Limiter::required_size:
        add(fmt::format("it requires blocks of exactly {}.",
                        counted(kernel_->required_threads.value_or(0), "thread")));
        break;
      case Limiter::shared_memory:
        add(
            fmt::format("a block takes {} static and {} dynamic bytes of shared memory. One block "
                        "can have {},\nand an SM holds {}.",
                        commas(demand->shared), commas(demand->dynamic_shared),
                        commas(limits_->shared_per_block), commas(limits_->shared)));
        break;
      case Limiter::barriers:
        add(fmt::format("a block takes {} of an SM's {} named barriers.", demand->barriers,
                        limits_->barriers));
        break;
      case Limiter::hardware:
      case Limiter::block_size:
        add(
            fmt::format("an SM holds {} blocks and {} threads, and blocks of {} cannot fill it. "
                        "Choose another size.",
                        limits_->blocks, commas(limits_->threads), commas(occupancy.threads)));
    }
  }

  const Module* module_;
  const Kernel* kernel_;
  const Violation* violation_;
  const ArchLimits* limits_;
  std::vector<Note> notes_;
};

}  // namespace

std::vector<Note> kernel_notes(const Module& module, const Kernel& kernel,
                               const Violation& violation) {
  return KernelNotes(module, kernel, violation).write();
}

}  // namespace cuda_budget
