// The symbols of a bank, with the copies of each variable taken together.
#pragma once

#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

/// The copies of one variable: the same name and size, and not declared in different places.
struct SymbolGroup {
  std::vector<const Symbol*> copies;
  Size bytes = 0;

  [[nodiscard]] const Symbol& first() const { return *copies.front(); }
  [[nodiscard]] std::optional<Location> declared_at() const;
  /// Whether it is known that no device code refers to any copy.
  [[nodiscard]] bool unread() const;
};

/// Largest first.
std::vector<SymbolGroup> group_symbols(const Bank& bank);

/// Sets `read_elsewhere` of each symbol that another file or architecture reads, or may read.
void find_other_readers(std::vector<Module>& modules);

}  // namespace cuda_budget
