// What is certain of 64 bits in a register or on the stack, on every path that leads to a point.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "launches/operation.hpp"

namespace cuda_budget {

/// Where an unknown value may have come from. These are bits of a set.
namespace taint {
constexpr std::uint8_t argument = 1;  ///< So a caller may know it.
constexpr std::uint8_t gpu = 2;       ///< An answer about the GPU, or about what a kernel needs.
constexpr std::uint8_t opt_in = 4;    ///< Whether an opt-in has succeeded.
}  // namespace taint

/// A place on the stack, counted from the stack pointer at the start of the outermost function.
using Offset = std::int64_t;

struct Value {
  enum class Kind : std::uint8_t {
    number,       ///< The bits of `known` are those of `bits`.
    stack,        ///< The address of the offset `bits`.
    in_stack,     ///< It may be any address on the stack from the offset `bits` up.
    table_entry,  ///< The constant `bits` plus a number that is not known.
  };
  static constexpr Offset whole_stack = std::numeric_limits<std::int32_t>::min();

  std::uint64_t bits = 0;
  std::uint64_t known = 0;
  Kind kind = Kind::number;
  std::uint8_t taints = 0;

  static Value of(std::uint64_t number) { return {number, ~std::uint64_t{0}}; }
  static Value unknown(std::uint8_t taints = 0) { return {0, 0, Kind::number, taints}; }
  static Value on_stack(Offset offset, Kind kind = Kind::stack) {
    return {static_cast<std::uint64_t>(offset), 0, kind};
  }

  [[nodiscard]] bool may_point_to_stack() const {
    return kind == Kind::stack || kind == Kind::in_stack;
  }
  [[nodiscard]] Offset offset() const { return static_cast<Offset>(bits); }
  /// Returns `size` bytes from byte `first` on, if they are known.
  [[nodiscard]] std::optional<std::uint64_t> number(unsigned size = 8, unsigned first = 0) const;
  /// Returns those bytes, extended with zeros.
  [[nodiscard]] Value part(unsigned size, unsigned first = 0) const;
  bool operator==(const Value&) const = default;
};

/// Returns what holds of both. `earlier` is what was known on the paths so far, which lets a
/// pointer that walks down the stack in a loop come to rest.
Value joined(const Value& earlier, const Value& later);

/// Works out an operation that only computes, from `move` to `unknown`.
Value computed(Action action, unsigned size, const Value& a, const Value& b);

/// Says whether the condition holds after comparing the two, if that is certain.
std::optional<bool> holds(Condition condition, unsigned size, const Value& a, const Value& b);

}  // namespace cuda_budget
