// What is certain of the stack. Once an address on it has escaped, code that is not followed may
// write there. Nothing tells where a variable ends, so it is taken to reach to the top of its
// frame.
#pragma once

#include <map>
#include <vector>

#include "launches/value.hpp"

namespace cuda_budget {

class Stack {
 public:
  /// Returns nothing if none of these bytes was stored to, or is still known.
  [[nodiscard]] std::optional<Value> load(Offset offset, unsigned size) const;
  /// Returns what a load from anywhere above the offset may give.
  [[nodiscard]] Value load_above(Offset offset) const;
  void store(Offset offset, unsigned size, const Value& value);
  /// Forgets the bytes from `first` up to `end`.
  void forget(Offset first, Offset end);
  /// Forgets what a write through the pointer can reach, when its length is not known.
  void forget_above(const Value& pointer);

  void escape(const Value& value);
  /// Forgets all that has escaped.
  void forget_escaped();

  /// `top` is the stack pointer before the call.
  void enter_frame(Offset top) { tops_.push_back(top); }
  void leave_frame();

  /// Keeps what holds in both, and returns whether that is less than before.
  bool join(const Stack& other);
  [[nodiscard]] std::size_t size() const { return cells_.size(); }

 private:
  struct Cell {
    Offset offset = 0;
    unsigned size = 0;
    Value value;
    [[nodiscard]] Offset end() const { return offset + size; }
    bool operator==(const Cell&) const = default;
  };
  [[nodiscard]] std::vector<Cell>::const_iterator first_ending_after(Offset offset) const;
  [[nodiscard]] Offset top_above(Offset offset) const;

  std::vector<Cell> cells_;           ///< They are in order, and do not overlap.
  std::vector<Offset> tops_;          ///< Those of the frames, outermost first.
  std::map<Offset, Offset> escaped_;  ///< The lowest offset that has escaped, by its frame's top.
};

}  // namespace cuda_budget
