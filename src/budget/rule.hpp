// A rule is one cuda_budget() call, or the flags of one `cuda-budget check`. This is the only
// statement of its grammar: the CMake package asks the program, and the flags come from the tables.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"
#include "model/resource.hpp"
#include "support/text.hpp"

namespace cuda_budget {

struct Limit {
  double value = 0;
  bool of_hardware = false;  ///< If this is set, `value` is a percentage of the hardware limit.
};

/// How far a figure may get worse than its baseline. Where both are set, the larger holds.
struct Tolerance {
  double percent = 0;
  double amount = 0;
};

struct Rule {
  PerResource<std::optional<Limit>> limits;
  Words kernels;
  std::vector<Arch> archs;
  std::vector<Arch> runs_on;  ///< The GPUs of `RUNS_ON`, with no suffix.
  Size dynamic_shared = 0;
  std::optional<double> warn_at;
  bool warn_only = false;
  std::optional<Path> baseline;
  double tolerance = 0;  ///< This percentage holds for each resource that has no tolerance below.
  PerResource<std::optional<Tolerance>> tolerances;
  std::vector<Resource> guarded;  ///< It is empty with no `GUARD`.
  bool no_new = false;
  bool exempt = false;  ///< Earlier rules do not apply to the kernels that this one covers.

  bool is_default = false;  ///< It comes from CUDA_BUDGET_DEFAULTS.
  /// PTX that has no machine code does not fail the limits that it has no figure for.
  bool spares_ptx = false;
  std::optional<Location> at;

  [[nodiscard]] bool has_limits() const;
  /// Whether the rule's baseline fails when this resource gets worse.
  [[nodiscard]] bool guards(Resource resource) const;
  [[nodiscard]] bool covers(const Arch& arch) const;
  [[nodiscard]] bool covers_kernel(std::string_view name) const;
  /// A glob may match the kernel's name as reports spell it, or its whole name.
  [[nodiscard]] bool covers_kernel(const Kernel& kernel) const;
};

/// How many values follow a keyword.
enum class Arity : std::uint8_t { none, one, several };

inline Arity arity_of(const ResourceInfo& resource) {
  return resource.scale == Scale::gpus ? Arity::several : Arity::one;
}

/// A keyword that is not a row of the resource table.
struct Modifier {
  std::string_view keyword;
  Arity arity;
  /// Checks one value and puts it in the rule. A keyword with no values is given an empty one.
  void (*set)(Rule& rule, const std::string& value);
  /// `check --help` shows these two. A modifier with no help is a flag of every command already.
  std::string_view value_name = {};
  std::string_view help = {};
};
std::span<const Modifier> modifiers();

/// Reads `61440`, `0xF000`, `60K`, `60KB`, `60KiB` or `1.5M`, in either case. It rounds down.
std::optional<Size> parse_size(std::string_view text);
/// Reads `37.5%` as 37.5.
std::optional<double> parse_percent(std::string_view text);

bool is_keyword(std::string_view word);
/// Whether the word is meant as a value of `TOLERANCE`, be it a sound one or not.
bool looks_like_tolerance(std::string_view word);

enum class RuleStage : std::uint8_t {
  /// Generator expressions have their values. One that was meant for another configuration has
  /// left an empty value, and its keyword is then not set.
  evaluated,
  /// A word that holds `$<` may turn out to be anything, even further keywords.
  as_written,
};

/// Reads keywords and their values, and throws if they are wrong.
Rule parse_rule(const Words& arguments, RuleStage stage = RuleStage::evaluated);

}  // namespace cuda_budget
