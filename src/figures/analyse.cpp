#include "figures/analyse.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "figures/banks.hpp"
#include "figures/kernels.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

std::vector<UnitFigures> unit_figures(const ModuleSource& source, const Module& module) {
  std::vector<UnitFigures> units;
  std::map<UnitKey, std::size_t> places;
  const auto figures = [&](const Origin& origin) -> UnitFigures& {
    const auto [place, is_new] = places.try_emplace(origin.unit(), units.size());
    if (is_new) units.emplace_back().origin = origin;
    return units[place->second];
  };
  const auto add_functions = [&](const Unit& unit, const Image& image) {
    UnitFigures& own = figures(unit.origin);
    own.carries = unit.carries;
    for (const Function& function : image.functions) {
      own.max_registers = std::max(own.max_registers, function.registers);
      own.max_frame = std::max({own.max_frame, function.frame, function.stack});
    }
  };
  if (source.kind == ModuleKind::whole_program && source.result != nullptr) {
    add_functions(*source.holder, *source.result);
  }
  for (const LinkInput& input : source.inputs) {
    if (input.unit != nullptr) add_functions(*input.unit, *input.image);
  }
  const auto add = [](std::optional<Size>& sum, Size amount) { sum = sum.value_or(0) + amount; };
  for (const Symbol& symbol : module.constant.symbols) {
    add(figures(symbol.origin).constant, symbol.bytes);
  }
  for (const Symbol& symbol : module.global.symbols) {
    add(figures(symbol.origin).global, symbol.bytes);
  }
  for (const Kernel& kernel : module.kernels) add(figures(kernel.origin).kernels, 1);
  // Where no input is known, the link's own fatbin is all the code that there is.
  if (source.inputs.empty() && source.holder != nullptr && !module.kernels.empty()) {
    figures(source.holder->origin).carries = source.holder->carries;
  }
  for (UnitFigures& unit : units) {
    if (hides_kernels(module.code)) unit.constant = unit.global = unit.kernels = std::nullopt;
  }
  return units;
}

/// A kernel that another input also defines, as an instance of a template may be, is not lost.
std::vector<StrandedKernels> dropped_kernels(const ModuleSource& source, const Module& module) {
  std::vector<StrandedKernels> dropped;
  if (source.passed_over.empty()) return dropped;
  std::set<std::string_view> present;
  for (const Kernel& kernel : module.kernels) present.insert(kernel.mangled);
  for (const Unit* unit : source.passed_over) {
    std::set<std::string_view> lost;
    for (const Image& image : unit->images) {
      for (const Function& function : image.functions) {
        if (function.kernel && function.defined && !present.contains(function.mangled))
          lost.insert(function.mangled);
      }
    }
    const bool is_ir_alone = !unit->holds(Code::machine) && !unit->holds(Code::ptx) &&
                             !unit->host_references.kernels.empty();
    if (lost.empty() && !is_ir_alone) continue;
    StrandedKernels& entry = dropped.emplace_back(StrandedKernels{unit->origin, unit->carries, {}});
    for (const std::string_view mangled : lost) entry.kernels.push_back(readable(mangled).name);
  }
  return dropped;
}

Compiler compiler_of(const ModuleSource& source) {
  const auto is_clangs = [](const Unit* unit) {
    return unit != nullptr && unit->compiler == Compiler::clang;
  };
  return is_clangs(source.holder) || std::ranges::any_of(source.units, is_clangs) ? Compiler::clang
                                                                                  : Compiler::nvcc;
}

Toolkit toolkit_of(const ModuleSource& source) {
  if (source.result != nullptr && source.result->toolkit) return source.result->toolkit;
  for (const LinkInput& input : source.inputs) {
    if (input.image->toolkit) return input.image->toolkit;
  }
  return {};
}

}  // namespace

Module analyse(const ModuleSource& source) {
  KnownNames names;
  return analyse(source, names);
}

Module analyse(const ModuleSource& source, KnownNames& names) {
  const Program program(source);
  Module module;
  module.arch = source.arch;
  module.kind = source.kind;
  module.modelled =
      source.result == nullptr || (source.result->code == Code::ptx && !source.messages.empty());
  if (source.result != nullptr) module.code = source.result->code;
  for (const LinkInput& input : source.inputs) {
    if (source.result == nullptr) module.code = std::max(module.code, input.image->code);
  }
  module.toolkit = toolkit_of(source);
  module.compiler = compiler_of(source);
  module.constant = constant_bank(program);
  module.global = global_bank(program);
  module.kernels = analyse_kernels(program, names);
  module.units = unit_figures(source, module);
  module.dropped = dropped_kernels(source, module);
  return module;
}

}  // namespace cuda_budget
