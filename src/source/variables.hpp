// Finds the local variable behind a value or a part of a stack frame. Optimised code names none, so
// this reads the statements on the value's lines, and follows references back through inlined
// calls.
#pragma once

#include <functional>
#include <optional>

#include "model/where.hpp"
#include "source/outline.hpp"

namespace cuda_budget {

/// What the machine code shows of an instruction that writes a register.
struct ValueSite {
  SourceChain chain;
  /// The value outlives the statements of this many of the innermost frames. With none, it is only
  /// a step within its statement.
  std::size_t frames_left = 0;
  bool is_carried = false;   ///< A loop takes the value into its next turn.
  bool accumulates = false;  ///< The instruction adds to an earlier value.
  bool is_integer = false;
  bool is_load = false;
};

struct NamedVariable {
  std::string name;
  std::string extents;
  Location declared_at;
  bool is_scalar = false;
};

class VariableFinder {
 public:
  /// It returns null for a file that cannot or may not be read.
  using OutlineOf = std::function<const Outline*(const std::string& file)>;
  explicit VariableFinder(OutlineOf outline_of) : outline_of_(std::move(outline_of)) {}

  [[nodiscard]] std::optional<NamedVariable> variable_of(const ValueSite& site) const;
  /// Returns the one array or struct that can be the `bytes` of stack which these two lines touch.
  [[nodiscard]] std::optional<NamedVariable> variable_in_frame(const SourceChain& first_use,
                                                               const SourceChain& because,
                                                               std::uint64_t bytes) const;

  /// Returns the loops of the source around a line, outermost first.
  [[nodiscard]] std::vector<const WrittenLoop*> loops_around(const Location& at) const;
  [[nodiscard]] bool are_one_statement(const Location& first, const Location& second) const;
  /// Returns how many operations the statements on a line spell out.
  [[nodiscard]] std::size_t operations_at(const Location& at) const;

 private:
  OutlineOf outline_of_;
};

}  // namespace cuda_budget
