// The result of the third stage: what probes found out about the code behind the violations.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/device_size.hpp"
#include "model/report.hpp"
#include "model/violation.hpp"
#include "probe/inquiry.hpp"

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
  bool named_again = true;  ///< Its file names it somewhere other than in its definition.
};

struct KernelLines {
  std::optional<Location> declared_at;
  /// Where the functions and variables behind its figures are declared, by name and source.
  std::map<std::pair<std::string, std::optional<Location>>, Location> shares;
};

/// A kernel can be past a rule and past a baseline, and each has its own fixes.
using InquiryKey = std::pair<FigureKey, Authority>;
inline InquiryKey inquiry_key(const Violation& violation) {
  return {violation.figure(), violation.authority};
}

struct Evidence {
  std::map<EntityKey, SymbolLines> symbols;
  std::map<EntityKey, KernelLines> kernels;
  std::map<InquiryKey, Inquiry> inquiries;
  std::map<std::pair<ModuleKey, EntityKey>, SourceProfile> profiles;
  /// Of the symbols that their module's device code does not read, these are not the host's either.
  std::set<EntityKey> unused_by_host;
  std::vector<Saving> savings = {};
  std::vector<Finding> diagnoses = {};  ///< See diagnose/messages.hpp.
  /// Why a file that would have shown a declaration was not preprocessed.
  std::optional<Obstacle> barred = std::nullopt;
  bool blame_was_asked_for = false;
  /// Returns the text of a source line. It is null if the sources are not at hand.
  std::function<std::optional<std::string>(const Location&)> line_at = nullptr;
};

/// Returns the kernel with the lines that were found for it and for its shares.
Kernel with_lines(Kernel kernel, const Evidence& evidence);

}  // namespace cuda_budget
