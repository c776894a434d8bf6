// What is certain at one point of a host function, on every path that leads there.
#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "launches/host_image.hpp"
#include "launches/stack.hpp"

namespace cuda_budget {

/// The addresses of the calls that lead to one of the runtime's, outermost first, and then its own.
using CallPath = std::vector<Address>;

/// What the runtime has been told and asked so far.
struct RuntimeState {
  std::set<CallPath> pushed;                 ///< The `<<<>>>` that still wait for their kernel.
  std::map<Address, std::uint64_t> opt_ins;  ///< The last amount of shared memory for each kernel.
  bool is_in_stub = false;
  bool has_asked = false;        ///< From here on, unknown memory may hold answers about the GPU.
  std::uint8_t branched_on = 0;  ///< The taints of the branches that were taken.
  bool operator==(const RuntimeState&) const = default;
};

class Machine {
 public:
  /// Starts a function of which nothing is known.
  Machine(const HostImage& image, const Convention& convention);

  [[nodiscard]] Value value_of(const Operand& operand) const {
    return operand.slot == slot::none ? Value::of(operand.constant) : slots.at(operand.slot);
  }
  /// Returns an argument of the call that is about to be made.
  [[nodiscard]] Value argument(std::size_t index) const;
  [[nodiscard]] Value load(const Value& address, unsigned size) const;
  [[nodiscard]] Value load(const Value& address, std::uint64_t offset, unsigned size) const {
    return load(computed(Action::add, 8, address, Value::of(offset)), size);
  }
  void store(const Value& address, unsigned size, const Value& value);
  void spoil(const Value& address, const Value& bytes);
  void fill(const Value& address, const Value& bytes, bool with_zeros);
  void copy(const Value& to, const Value& from, const Value& bytes);

  /// Runs an operation that does not change the flow of control.
  void run(const Operation& operation);
  /// Says whether a branch is taken, if that is certain, and otherwise notes what it depends on.
  std::optional<bool> decide(const Operation& branch);
  /// Returns the constant that an unknown number was last compared with.
  [[nodiscard]] std::optional<std::uint64_t> last_bound() const { return compared_[1].number(); }

  /// Lets a function that is not followed write wherever it can.
  void run_unknown_function(std::optional<std::size_t> arguments = {});
  /// Forgets what a callee need not preserve, and sets its result.
  void end_call(const Value& result);
  /// Returns a value that is not known, and that may be an answer about the GPU if one was asked
  /// for.
  [[nodiscard]] Value unknown(std::uint8_t taints = 0) const {
    return Value::unknown(taints | (runtime.has_asked ? taint::gpu : 0));
  }

  /// Keeps what holds in both, and returns whether that is less than before.
  bool join(const Machine& other);

  std::array<Value, slot::count> slots{};
  Stack stack;
  RuntimeState runtime;

 private:
  const HostImage* image_;
  const Convention* convention_;
  std::array<Value, 2> compared_{};
  unsigned compared_size_ = 8;
};

}  // namespace cuda_budget
