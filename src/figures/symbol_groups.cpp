#include "figures/symbol_groups.hpp"

#include <algorithm>
#include <map>

#include "model/resource.hpp"

namespace cuda_budget {

std::optional<Location> SymbolGroup::declared_at() const {
  const auto known = std::ranges::find_if(
      copies, [](const Symbol* copy) { return copy->declared_at.has_value(); });
  return known == copies.end() ? std::nullopt : (*known)->declared_at;
}

bool SymbolGroup::unread() const {
  return std::ranges::all_of(
      copies, [](const Symbol* copy) { return copy->read_by && copy->read_by->empty(); });
}

std::vector<SymbolGroup> group_symbols(const Bank& bank) {
  std::vector<SymbolGroup> groups;
  std::map<std::pair<std::string_view, Size>, std::vector<std::size_t>> by_name;
  for (const Symbol& symbol : bank.symbols) {
    auto& candidates = by_name[{symbol.name, symbol.bytes}];
    auto group = std::ranges::find_if(candidates, [&](std::size_t i) {
      if (!symbol.declared_at) return true;
      const auto place = groups[i].declared_at();
      return !place || place == symbol.declared_at;
    });
    if (group == candidates.end()) {
      group = candidates.insert(group, groups.size());
      groups.emplace_back();
    }
    groups[*group].copies.push_back(&symbol);
    groups[*group].bytes += symbol.bytes;
  }
  std::ranges::stable_sort(groups, std::greater{}, &SymbolGroup::bytes);
  return groups;
}

void find_other_readers(std::vector<Module>& modules) {
  std::map<std::string_view, std::vector<Symbol*>> unread;
  const auto for_each_symbol = [&](auto visit) {
    for (Module& module : modules) {
      for (const Resource resource : bank_resources()) {
        for (Symbol& symbol : bank_of(module, resource).symbols)
          visit(symbol, symbol.read_by && symbol.read_by->empty());
      }
    }
  };
  for_each_symbol([&](Symbol& symbol, bool is_unread) {
    if (is_unread) unread[symbol.name].push_back(&symbol);
  });
  for_each_symbol([&](const Symbol& symbol, bool is_unread) {
    if (const auto copies =
            is_unread ? decltype(unread)::node_type{} : unread.extract(symbol.name)) {
      for (Symbol* copy : copies.mapped()) copy->read_elsewhere = true;
    }
  });
}

}  // namespace cuda_budget
