#include "figures/program.hpp"

#include <algorithm>
#include <utility>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

/// Of two weak functions nvlink keeps the one that needs fewer registers.
bool replaces(const Function& newer, const Function& older) {
  if (older.binding != Binding::weak) return false;
  return newer.binding == Binding::global ||
         (newer.registers && older.registers && *newer.registers < *older.registers);
}

}  // namespace

Program::Program(const ModuleSource& source) : source_(&source) {
  for (const Unit* unit : source.units) {
    if (!unit->module_id.empty()) host_names_.try_emplace(unit->module_id, unit);
    for (const std::string& name : unit->host_symbols) host_names_.try_emplace(name, unit);
  }
  std::vector<Table> functions;
  std::vector<Table> variables;
  for (const LinkInput& input : source.inputs) {
    variables.push_back(define_variables(input, static_cast<Index>(variables.size())));
    functions.push_back(define_functions(input));
  }
  for (std::size_t i = 0; i < source.inputs.size(); ++i) {
    connect(*source.inputs[i].image, functions[i], variables[i]);
  }
  if (source.result != nullptr) match_with_result(*source.result);
  add_junctions();
}

Program::Table Program::define_functions(const LinkInput& input) {
  Table table;
  for (const Function& function : input.image->functions) {
    auto& slot = table.emplace_back();
    if (!function.defined) continue;
    slot = static_cast<Index>(nodes_.size());
    if (function.binding != Binding::local) {
      slot = function_names_.try_emplace(function.mangled, *slot).first->second;
    }
    if (*slot == nodes_.size()) nodes_.emplace_back();
    Node& node = nodes_[*slot];
    if (node.input == nullptr || replaces(function, *node.input)) {
      node.input = &function;
      node.unit = input.unit != nullptr ? input.unit : unit_of(function.mangled);
    }
  }
  return table;
}

Program::Table Program::define_variables(const LinkInput& input, Index position) {
  Table table;
  for (const Variable& variable : input.image->variables) {
    auto& slot = table.emplace_back();
    if (!variable.defined) continue;
    slot = static_cast<Index>(data_.size());
    data_.push_back(
        {&variable, input.unit != nullptr ? input.unit : unit_of(variable.mangled), position});
    if (variable.binding == Binding::local) continue;
    Index& owner = variable_names_.try_emplace(variable.mangled, *slot).first->second;
    if (owner == *slot) continue;
    const bool takes_over =
        variable.binding == Binding::global && data_[owner].variable->binding == Binding::weak;
    data_[takes_over ? std::exchange(owner, *slot) : *slot].duplicate = true;
  }
  return table;
}

void Program::connect(const Image& image, Table& functions, Table& variables) {
  const auto resolve_names = [](const auto& entities, const auto& names, Table& table) {
    for (std::size_t i = 0; i < entities.size(); ++i) {
      if (entities[i].defined && entities[i].binding == Binding::local) continue;
      if (const auto found = names.find(entities[i].mangled); found != names.end()) {
        table[i] = found->second;
      }
    }
  };
  resolve_names(image.functions, function_names_, functions);
  resolve_names(image.variables, variable_names_, variables);
  for (std::size_t i = 0; i < image.variables.size(); ++i) {
    if (const auto datum = variables[i]) {
      data_[*datum].held_by_data |= image.variables[i].held_by_data;
    }
  }
  for (std::size_t i = 0; i < image.functions.size(); ++i) {
    const auto index = functions[i];
    if (!index || nodes_[*index].input != &image.functions[i]) continue;
    Node& node = nodes_[*index];
    for (const Index callee : node.input->calls) {
      if (const auto target = functions[callee]) node.calls.push_back(*target);
    }
    for (const Index variable : node.input->variables) {
      if (const auto target = variables[variable]) node.variables.push_back(*target);
    }
  }
}

void Program::match_with_result(const Image& result) {
  // Statics of different files can share a name. They keep their order.
  std::unordered_map<std::string_view, std::vector<Index>> waiting;
  for (auto i = static_cast<Index>(nodes_.size()); i-- > 0;) {
    waiting[nodes_[i].input->mangled].push_back(i);
  }
  Table table;
  for (const Function& function : result.functions) {
    auto& slot = table.emplace_back();
    if (!function.defined) continue;
    if (auto& candidates = waiting[function.mangled]; !candidates.empty()) {
      slot = candidates.back();
      candidates.pop_back();
    } else {
      slot = static_cast<Index>(nodes_.size());
      nodes_.emplace_back().unit = unit_of(function.mangled);
    }
    nodes_[*slot].linked = &function;
  }
  for (const auto index : table) {
    if (!index) continue;
    Node& node = nodes_[*index];
    // An input's own list is better: CUDA 12.0 adds the targets of pointers to the result's.
    // But it lacks the callees that got their machine code only in an LTO link.
    const bool has_own_list = node.input != nullptr && node.input->frame;
    for (const Index callee : node.linked->calls) {
      const auto target = table[callee];
      if (!target) continue;
      const bool made_by_link =
          source_->kind == ModuleKind::lto && nodes_[*target].input == nullptr;
      if (!has_own_list || made_by_link) node.calls.push_back(*target);
    }
  }
}

void Program::add_junctions() {
  std::unordered_map<std::string_view, Index> junctions;
  const auto junction = [&](std::string_view prototype) {
    const auto [entry, is_new] =
        junctions.try_emplace(prototype, static_cast<Index>(nodes_.size()));
    if (is_new) nodes_.emplace_back();
    return entry->second;
  };
  const auto join_calls = [&](Index node, const Function& function) {
    for (const std::string& prototype : function.indirect_calls) {
      const Index target = junction(prototype);
      nodes_[node].calls.push_back(target);
    }
    if (function.prototype && !function.kernel) {
      const Index from = junction(*function.prototype);
      nodes_[from].calls.push_back(node);
    }
  };
  const auto functions = static_cast<Index>(nodes_.size());
  if (source_->result != nullptr) {
    for (Index i = 0; i < functions; ++i) {
      // After a device link, the result knows which functions are left to point at.
      if (nodes_[i].linked != nullptr) join_calls(i, *nodes_[i].linked);
      if (nodes_[i].input != nullptr && source_->self_contained()) join_calls(i, *nodes_[i].input);
    }
    return;
  }
  for (Index i = 0; i < functions; ++i) join_calls(i, *nodes_[i].input);
  // A file can also take the address of a function that another defines.
  for (const LinkInput& input : source_->inputs) {
    for (const Function& function : input.image->functions) {
      const auto found =
          function.prototype ? function_names_.find(function.mangled) : function_names_.end();
      if (found != function_names_.end() && function.binding != Binding::local) {
        join_calls(found->second, function);
      }
    }
  }
}

bool Program::knows_references() const {
  return source_->inputs_complete && !source_->inputs.empty() &&
         std::ranges::all_of(source_->inputs, [](const LinkInput& input) {
           return input.image->code != Code::lto && input.image->keeps_references();
         });
}

const Unit* Program::unit_of(std::string_view mangled) const {
  if (source_->kind == ModuleKind::whole_program) return source_->holder;
  const auto find = [&](std::string_view name) {
    const auto found = host_names_.find(name);
    return found == host_names_.end() ? nullptr : found->second;
  };
  // A global has a host twin of the same name, and a static has its unit's id in its name.
  const std::string_view module_id = split_static_name(mangled).module_id;
  if (const Unit* unit = find(module_id.empty() ? mangled : module_id)) return unit;
  if (contains(mangled, "_INTERNAL_")) {
    for (const Unit* unit : source_->units) {
      if (!unit->module_id.empty() && contains(mangled, unit->module_id)) return unit;
    }
  }
  // A function's own static is `_ZZ<function>E<name>`.
  const auto end = mangled.starts_with("_ZZ") ? mangled.rfind('E') : 0;
  for (std::size_t i = end; i > 3 && i != std::string_view::npos; i = mangled.rfind('E', i - 1)) {
    const std::string_view function = mangled.substr(3, i - 3);
    if (const Unit* unit = find("_Z" + std::string(function))) return unit;
    const auto letters = std::min(function.find_first_not_of("0123456789"), function.size());
    if (const Unit* unit = find(function.substr(letters))) return unit;  // extern "C"
  }
  return nullptr;
}

Origin Program::origin(const Unit* unit) const {
  if (unit != nullptr) return unit->origin;
  Origin unknown;
  if (source_->holder != nullptr) unknown.object = source_->holder->origin.object;
  return unknown;
}

std::vector<bool> Program::reached_from(std::vector<Index> roots) const {
  std::vector<bool> reached(nodes_.size());
  while (!roots.empty()) {
    const Index node = roots.back();
    roots.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    roots.insert(roots.end(), nodes_[node].calls.begin(), nodes_[node].calls.end());
  }
  return reached;
}

}  // namespace cuda_budget
