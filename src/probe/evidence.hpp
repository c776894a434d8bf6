// The result of the third stage: what probes found out about the code behind the violations.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/module.hpp"

namespace cuda_budget {

/// A symbol or kernel of one unit. What is found of it on one architecture serves for them all.
struct EntityKey {
  UnitKey unit;
  std::string mangled;
  Size bytes = 0;  ///< Statics of one name can differ in size. For a kernel it is 0.
  auto operator<=>(const EntityKey&) const = default;
};

inline EntityKey key_of(const Symbol& symbol) {
  return {symbol.origin.unit(), symbol.mangled, symbol.bytes};
}
inline EntityKey key_of(const Kernel& kernel) { return {kernel.origin.unit(), kernel.mangled}; }

struct SymbolLines {
  Location declared_at;
  bool in_toolkit = false;
  /// For a symbol of a toolkit header, these give the project's #include and the header it names.
  std::optional<Location> included_at;
  std::optional<std::string> included_header;
};

struct KernelLines {
  std::optional<Location> declared_at;
  /// Where the functions and variables behind its figures are declared, by name and source.
  std::map<std::pair<std::string, std::optional<Location>>, Location> shares;
};

struct Evidence {
  std::map<EntityKey, SymbolLines> symbols;
  std::map<EntityKey, KernelLines> kernels;
};

}  // namespace cuda_budget
