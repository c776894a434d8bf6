#include "launches/interpreter.hpp"

#include <utility>
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// GCC moves a function's unlikely paths to a symbol of their own, and jumps there and back.
bool is_cold_part(const HostFunction& function) { return contains(function.name, ".cold"); }

class Interpreter {
 public:
  Interpreter(const HostImage& image, Decoder& decoder, const Callees& callees, std::uint64_t steps)
      : image_(&image), decoder_(&decoder), callees_(&callees), steps_left_(steps) {}

  std::optional<Sightings> run(const HostFunction& function) && {
    run_function(function, Machine(*image_, decoder_->convention()));
    return has_given_up_ ? std::nullopt : std::optional(std::move(sightings_));
  }

 private:
  /// One run of one function.
  struct Activation {
    const HostFunction* function;
    std::map<Address, Machine> at_joins = {};
    std::set<Address> waiting = {};
    std::optional<Machine> at_return = std::nullopt;
  };

  std::optional<Machine> run_function(const HostFunction& function, const Machine& start) {
    Activation activation{&function};
    active_.push_back(function.start);
    reach(activation, function.start, start);
    while (!activation.waiting.empty() && !has_given_up_) {
      const Address address = activation.waiting.extract(activation.waiting.begin()).value();
      run_from(activation, address, 0, activation.at_joins.at(address));
    }
    active_.pop_back();
    return std::move(activation.at_return);
  }

  void spend(std::uint64_t steps) {
    has_given_up_ |= steps > steps_left_;
    steps_left_ -= std::min(steps, steps_left_);
  }

  void reach(Activation& activation, Address address, const Machine& machine) {
    spend(8 + (machine.stack.size() / 8));
    const auto [known, is_new] = activation.at_joins.try_emplace(address, machine);
    if (is_new || known->second.join(machine)) activation.waiting.insert(address);
  }

  /// Runs straight on, from an operation of the instruction at `address`.
  void run_from(Activation& activation, Address address, std::size_t first, Machine machine) {
    const HostFunction* part = image_->function_around(address);
    // A call that never returns can be the last instruction of its function.
    for (; part != nullptr && address - part->start < part->size && !has_given_up_; first = 0) {
      const HostInstruction& instruction = decoder_->instruction_at(address);
      has_given_up_ |= instruction.length == 0;
      spend(1);
      for (std::size_t i = first; i < instruction.operations.size(); ++i) {
        const Operation& operation = instruction.operations[i];
        if (operation.action == Action::load && run_each_case(activation, address, i, machine))
          return;
        if (operation.action < Action::branch) {
          machine.run(operation);
        } else if (!transfer(activation, address, operation, machine)) {
          return;
        }
      }
      address += instruction.length;
      if (activation.at_joins.contains(address)) {
        reach(activation, address, machine);
        return;
      }
    }
  }

  bool leads_to_computed_jump(Address address) {
    constexpr int most_instructions = 8;
    for (int i = 0; i < most_instructions; ++i) {
      const HostInstruction& instruction = decoder_->instruction_at(address);
      address += instruction.length;
      if (instruction.operations.empty() || instruction.operations.back().action < Action::branch)
        continue;
      const Operation& last = instruction.operations.back();
      return last.action == Action::jump && last.a.slot != slot::none;
    }
    return false;
  }

  /// A `switch` loads an entry of a constant table, and jumps by it. Returns whether this is one.
  bool run_each_case(Activation& activation, Address address, std::size_t index,
                     const Machine& machine) {
    constexpr std::uint64_t most_cases = 512;
    const Operation& load = decoder_->instruction_at(address).operations[index];
    const Value table = machine.value_of(load.a);
    if (table.kind != Value::Kind::table_entry || is_in_switch_ ||
        !image_->constant_at(table.bits, load.size) || !leads_to_computed_jump(address))
      return false;
    const std::optional<std::uint64_t> last = machine.last_bound();
    has_given_up_ |= last.value_or(most_cases) >= most_cases;
    is_in_switch_ = true;
    for (std::uint64_t i = 0; !has_given_up_ && i <= last.value_or(0); ++i) {
      Machine one = machine;
      one.slots.at(load.result) = machine.load(Value::of(table.bits + (i * load.size)), load.size);
      run_from(activation, address, index + 1, std::move(one));
    }
    is_in_switch_ = false;
    return true;
  }

  /// Returns whether the next instruction runs.
  bool transfer(Activation& activation, Address address, const Operation& operation,
                Machine& machine) {
    const Value target = machine.value_of(operation.a);
    if (operation.action == Action::call) return call(address, target, machine);
    if (operation.action == Action::leave) leave(activation, machine);
    if (operation.action == Action::leave || operation.action == Action::stop) return false;
    const std::optional<bool> is_taken =
        operation.action == Action::jump ? std::optional(true) : machine.decide(operation);
    if (is_taken != false) jump(activation, address, target, machine);
    return is_taken != true;
  }

  static void leave(Activation& activation, const Machine& machine) {
    if (activation.at_return) {
      activation.at_return->join(machine);
    } else {
      activation.at_return = machine;
    }
  }

  void jump(Activation& activation, Address address, const Value& target, const Machine& machine) {
    const HostFunction* callee = image_->function_at(target.number().value_or(0));
    if (target.number() &&
        (callee == nullptr || callee == activation.function || is_cold_part(*callee))) {
      reach(activation, target.bits, machine);
      return;
    }
    // This is a call whose callee returns straight to our caller.
    Machine tail = machine;
    move_stack(tail, decoder_->convention().return_address_bytes);
    if (call(address, target, tail)) leave(activation, tail);
  }

  static void move_stack(Machine& machine, std::uint64_t bytes) {
    Value& pointer = machine.slots[slot::stack_pointer];
    pointer = computed(Action::add, 8, pointer, Value::of(bytes));
  }

  [[nodiscard]] bool is_followed(const HostFunction& callee, const Machine& machine) const {
    constexpr std::uint64_t small_function = 256;
    constexpr std::size_t deepest_small = 3;
    constexpr std::size_t deepest = 10;
    if (callee.size == 0 || active_.size() > deepest || is_among(callee.start, active_) ||
        machine.slots[slot::stack_pointer].kind != Value::Kind::stack)
      return false;
    const bool is_stub = !machine.runtime.pushed.empty() && contains(callee.name, "device_stub");
    return is_stub || callees_->wrappers.contains(callee.start) ||
           (callee.size <= small_function && small_depth_ < deepest_small);
  }

  std::optional<std::size_t> arguments_of(const HostFunction& callee, const Machine& machine) {
    const auto [known, is_new] = most_arguments_.try_emplace(callee.start);
    if (is_new) known->second = most_arguments_of(callee.name);
    // The address of a result would come first, and that of a function cannot be one.
    const bool has_no_result =
        image_->function_at(machine.argument(0).number().value_or(0)) != nullptr;
    return known->second && has_no_result ? std::optional(*known->second - 1) : known->second;
  }

  /// Returns whether the callee may return.
  bool call(Address address, const Value& target, Machine& machine) {
    const HostFunction* callee = image_->function_at(target.number().value_or(0));
    const CallRole role = callee != nullptr ? role_of_call(callee->name) : CallRole::unknown;
    if (role == CallRole::never_return) return false;
    const bool is_launched = !machine.runtime.pushed.empty() && role == CallRole::unknown &&
                             (callee == nullptr || callees_->is_kernel(*callee));
    path_.push_back(address);
    bool returns = true;
    if (is_launched) {
      sightings_.add_kernel(
          callee != nullptr ? Value::of(callee->start) : Value::unknown(target.taints), machine);
      if (callee == nullptr) machine.run_unknown_function();
      machine.end_call({});
    } else if (role != CallRole::unknown && role != CallRole::set_attribute_by_driver) {
      sightings_.add_call(role, path_, machine);
    } else if (callee != nullptr && is_followed(*callee, machine)) {
      returns = follow(*callee, machine);
    } else {
      machine.run_unknown_function(callee != nullptr ? arguments_of(*callee, machine)
                                                     : std::nullopt);
      machine.runtime.has_asked |= callee != nullptr && callees_->asking.contains(callee->start);
      machine.end_call(machine.unknown());
    }
    path_.pop_back();
    return returns;
  }

  bool follow(const HostFunction& callee, Machine& machine) {
    const Convention& convention = decoder_->convention();
    Machine inner = machine;
    inner.stack.enter_frame(machine.slots[slot::stack_pointer].offset());
    // The callee saves these in its frame, where a pointer among them would seem to escape.
    for (const Slot slot : convention.preserved) inner.slots.at(slot) = {};
    move_stack(inner, 0 - std::uint64_t{convention.return_address_bytes});
    const bool is_extra =
        !callees_->wrappers.contains(callee.start) && !contains(callee.name, "device_stub");
    small_depth_ += is_extra ? 1 : 0;
    const bool was_in_switch = std::exchange(is_in_switch_, false);
    std::optional<Machine> after = run_function(callee, inner);
    is_in_switch_ = was_in_switch;
    small_depth_ -= is_extra ? 1 : 0;
    if (!after) return false;
    after->stack.leave_frame();
    for (const Slot slot : convention.preserved) after->slots.at(slot) = machine.slots.at(slot);
    after->slots[slot::stack_pointer] = machine.slots[slot::stack_pointer];
    machine = std::move(*after);
    return true;
  }

  const HostImage* image_;
  Decoder* decoder_;
  const Callees* callees_;
  Sightings sightings_;
  std::map<Address, std::optional<std::size_t>> most_arguments_;
  CallPath path_;
  std::vector<Address> active_;
  std::size_t small_depth_ = 0;
  std::uint64_t steps_left_;
  bool is_in_switch_ = false;
  bool has_given_up_ = false;
};

}  // namespace

std::optional<Sightings> interpret(const HostFunction& function, const HostImage& image,
                                   Decoder& decoder, const Callees& callees) {
  constexpr std::uint64_t least_steps = 20'000;
  constexpr std::uint64_t steps_per_byte = 100;
  const std::uint64_t bytes =
      std::min<std::uint64_t>(function.size, image.code_at(function.start).size());
  return Interpreter(image, decoder, callees, least_steps + (steps_per_byte * bytes)).run(function);
}

}  // namespace cuda_budget
