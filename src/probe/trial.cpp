#include "probe/trial.hpp"

#include <algorithm>

#include "binary/device/cubin.hpp"
#include "budget/perf_notices.hpp"
#include "compiler/log_reader.hpp"
#include "figures/analyse.hpp"
#include "figures/kernels.hpp"
#include "figures/logged_figures.hpp"
#include "names/names.hpp"
#include "source/kernel_source.hpp"

namespace cuda_budget {
namespace {

/// The name of a kernel that is private to its file holds a hash, which each compile makes anew.
bool has_lasting_name(const Kernel& kernel) {
  return !contains(kernel.mangled, "_GLOBAL__N_") && !contains(kernel.mangled, "_INTERNAL_") &&
         split_static_name(kernel.mangled).module_id.empty();
}

/// Every function that the kernel reaches and that spills, also if that is only the kernel.
std::vector<Share> spilling_functions(const Kernel& kernel) {
  if (!kernel.spill_functions.empty()) return kernel.spill_functions;
  Share own = as_share(kernel);
  own.amount = kernel.spill_stores;
  return {own};
}

class Trial {
 public:
  Trial(LineFinder& finder, const Module& module, const Kernel& kernel, const Remedy& remedy)
      : finder_(&finder),
        module_(&module),
        kernel_(&kernel),
        remedy_(&remedy),
        changed_unit_(remedy.unit.value_or(kernel.origin.unit())),
        compile_(finder.compile_of(changed_unit_)),
        link_(device_link_of(finder.measured(), module)) {}

  std::optional<Kernel> on_source() {
    if (compile_ == nullptr) return std::nullopt;
    if (remedy_->kind == FixKind::lto) return with_lto();
    // Only a flag that is taken away can change what the preprocessor does.
    Compile compile = *compile_;
    if (remedy_->kind == FixKind::without_flag) compile.invocation = changed(compile.invocation);
    auto source = finder_->preprocessed(compile, module_->arch);
    if (source && remedy_->kind == FixKind::attribute) {
      source = with_kernel_attributes(*source, kernel_->name, remedy_->attributes);
    } else if (source && remedy_->kind == FixKind::argument) {
      source = with_grid_constant(*source, kernel_->name, remedy_->argument);
    }
    if (!source) return std::nullopt;
    TextPass pass{module_->arch};
    if (has_lasting_name(*kernel_)) pass.only_kernel = kernel_->mangled;
    return build(changed(compile_->invocation), pass, std::move(*source));
  }

  std::optional<Kernel> on_ptx() {
    const LinedFunction& own = finder_->with_ptx(finder_->find(id_of(*module_, *kernel_)));
    if (own.command == nullptr || own.bodies.empty()) return std::nullopt;
    const PtxDefinition& kernel = *own.ptx->outline.find(kernel_->mangled);
    const bool edits = remedy_->kind == FixKind::attribute;
    return build(
        changed(*own.command),
        {module_->arch, DeviceProduct::ptx, DeviceProduct::cubin, false,
         std::string(kernel.mangled)},
        edits ? with_attributes(own.ptx->text, kernel, remedy_->attributes) : own.ptx->text);
  }

 private:
  [[nodiscard]] Invocation changed(const Invocation& command) const {
    if (remedy_->kind == FixKind::flag) return with_flag(command, remedy_->flag);
    Invocation result = command;
    if (remedy_->kind == FixKind::without_flag) std::erase(result.flags, remedy_->flag);
    return result;
  }

  /// Returns the cubin that a probe wrote, with what its log adds.
  [[nodiscard]] Unit unit_from(const ProbeResult& result, const std::string& cubin) const {
    LogReader reader(true);
    reader.feed(result.run.output);
    Unit unit;
    unit.origin.object = changed_unit_.object;
    unit.origin.source = changed_unit_.source;
    unit.images = {read_cubin(cubin)};
    unit.images.front().arch = module_->arch;
    apply_spills(unit.images, reader.log());
    return unit;
  }

  std::optional<Kernel> build(const Invocation& command, TextPass pass, std::string text) {
    const bool relocatable = command.phase == Phase::compile && command.relocatable;
    if (relocatable) pass.only_kernel.reset();
    const ProbeResult compiled = finder_->run_pass(command, pass, std::move(text));
    const auto cubin = compiled.file(kernel_probe_output);
    if (!cubin) return std::nullopt;
    const Unit unit = unit_from(compiled, *cubin);
    // A file that did not compile, or that no link takes yet, has no link to try.
    const bool is_linked = relocatable && module_->kind != ModuleKind::unlinked;
    return is_linked ? linked(unit, *cubin) : twin_in(lone_source(unit, unit.images.front()));
  }

  [[nodiscard]] std::optional<ProbeResult> link_with(Replacement replacement) const {
    if (link_ == nullptr || compile_ == nullptr || (link_->lto && !finder_->may_repeat_lto())) {
      return std::nullopt;
    }
    LinkFiles inputs = inputs_with(*link_, {{compile_->object, std::move(replacement)}});
    if (inputs.brought.empty()) return std::nullopt;
    return finder_->run(link_probe(*link_, module_->arch, std::move(inputs), LinkProduct::trial));
  }

  /// Only the real link tells whether every cap in it still allows for every callee.
  [[nodiscard]] std::optional<Kernel> linked(const Unit& unit, const std::string& cubin) const {
    const auto link = link_with({".cubin", cubin});
    const auto result = link ? link->file(kernel_probe_output) : std::nullopt;
    if (!result) return std::nullopt;
    const Image image = read_cubin(*result);
    auto twin = twin_in(link_source({&unit}, module_->arch, ModuleKind::rdc, &image));
    if (!twin) return std::nullopt;
    twin->spill_stores = spills_of(*twin);
    if (changed_unit_ != kernel_->origin.unit()) twin->perf_warnings = kernel_->perf_warnings;
    return twin;
  }

  /// The functions of the changed file have new spills, and all others spill what they did before.
  [[nodiscard]] std::optional<Size> spills_of(const Kernel& twin) const {
    if (std::max(twin.spill_functions.size(), kernel_->spill_functions.size()) >= most_shares) {
      return std::nullopt;
    }
    Size total = 0;
    for (const Kernel* version : {&twin, kernel_}) {
      for (const Share& function : spilling_functions(*version)) {
        if ((id_of(*module_, function).unit == changed_unit_) != (version == &twin)) continue;
        if (!function.amount) return std::nullopt;
        total += *function.amount;
      }
    }
    return total;
  }

  [[nodiscard]] std::optional<Kernel> with_lto() const {
    auto object =
        finder_->run(lto_object_probe(*compile_, module_->arch)).file(kernel_probe_output);
    const auto link = object ? link_with({".o", std::move(*object)}) : std::nullopt;
    const auto cubin = link ? link->file(kernel_probe_output) : std::nullopt;
    if (!link || !cubin) return std::nullopt;
    const Unit result = unit_from(*link, *cubin);
    return twin_in(link_source({}, module_->arch, ModuleKind::lto, &result.images.front()));
  }

  /// Returns the kernel with the figures that the changed code has.
  [[nodiscard]] std::optional<Kernel> twin_in(const ModuleSource& source) const {
    for (Kernel& twin : analyse(source).kernels) {
      if (twin.name != kernel_->name || twin.signature != kernel_->signature) continue;
      if (has_doubtful_warning(twin) && twin.perf_warnings && !may_set_registers()) {
        std::erase_if(*twin.perf_warnings,
                      [](const PerfWarning& warning) { return !warning.function; });
      }
      return std::move(twin);
    }
    return std::nullopt;
  }

  /// A warning that names no function is about a `setmaxnreg`, which another kernel may hold.
  [[nodiscard]] bool may_set_registers() const {
    const auto& bodies = finder_->with_ptx(finder_->find(id_of(*module_, *kernel_))).bodies;
    return bodies.empty() || std::ranges::any_of(bodies, [](const PtxBody& body) {
             return body.setmaxnreg.has_value();
           });
  }

  LineFinder* finder_;
  const Module* module_;
  const Kernel* kernel_;
  const Remedy* remedy_;
  UnitKey changed_unit_;
  const Compile* compile_;
  const Invocation* link_;
};

}  // namespace

std::string Remedy::text() const {
  if (kind == FixKind::attribute) return attribute_text(attributes);
  if (kind == FixKind::lto) return "INTERPROCEDURAL_OPTIMIZATION";
  return kind == FixKind::argument ? "const __grid_constant__" : flag;
}

std::optional<Kernel> try_remedy(LineFinder& finder, const Module& module, const Kernel& kernel,
                                 const Remedy& remedy, TrialLevel level) {
  Trial trial(finder, module, kernel, remedy);
  return level == TrialLevel::source ? trial.on_source() : trial.on_ptx();
}

}  // namespace cuda_budget
