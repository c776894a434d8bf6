#include "launches/machine.hpp"

#include <algorithm>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A launch's configuration and its attributes are far smaller than this.
constexpr std::uint64_t most_followed_bytes = 512;

}  // namespace

Machine::Machine(const HostImage& image, const Convention& convention)
    : image_(&image), convention_(&convention) {
  for (const Slot slot : convention.arguments) slots.at(slot) = Value::unknown(taint::argument);
  slots[slot::stack_pointer] = Value::on_stack(0);
  stack.enter_frame(0);
}

Value Machine::argument(std::size_t index) const {
  const std::vector<Slot>& registers = convention_->arguments;
  return index < registers.size()
             ? slots.at(registers[index])
             : load(slots[slot::stack_pointer], 8 * (index - registers.size()), 8);
}

Value Machine::load(const Value& address, unsigned size) const {
  if (address.kind == Value::Kind::stack) {
    const Value unset = unknown(address.offset() >= 0 ? taint::argument : 0).part(size);
    return stack.load(address.offset(), size).value_or(unset);
  }
  if (address.kind == Value::Kind::in_stack)
    return joined(stack.load_above(address.offset()), unknown()).part(size);
  const std::optional<Address> place = address.number();
  const auto constant = place ? image_->constant_at(*place, size) : std::nullopt;
  return constant ? Value::of(*constant) : unknown(address.taints).part(size);
}

void Machine::store(const Value& address, unsigned size, const Value& value) {
  if (address.kind == Value::Kind::stack && size <= 8) {
    stack.store(address.offset(), size, value);
    return;
  }
  stack.escape(value);
  spoil(address, Value::of(size));
}

void Machine::spoil(const Value& address, const Value& bytes) {
  const std::uint64_t count = bytes.number().value_or(~std::uint64_t{0});
  if (address.kind == Value::Kind::stack && count < std::uint64_t{1} << 31U) {
    stack.forget(address.offset(), address.offset() + static_cast<Offset>(count));
    return;
  }
  if (address.may_point_to_stack()) stack.forget_above(address);
  if (address.kind != Value::Kind::stack && !address.number()) stack.forget_escaped();
}

void Machine::fill(const Value& address, const Value& bytes, bool with_zeros) {
  spoil(address, bytes);
  const std::uint64_t count = std::min(bytes.number().value_or(0), most_followed_bytes);
  for (std::uint64_t at = 0; with_zeros && address.kind == Value::Kind::stack && at + 4 <= count;
       at += 4)
    stack.store(address.offset() + static_cast<Offset>(at), 4, Value::of(0));
}

void Machine::copy(const Value& to, const Value& from, const Value& bytes) {
  const std::uint64_t count = bytes.number().value_or(~std::uint64_t{0});
  if (count > most_followed_bytes || to.kind != Value::Kind::stack) {
    if (from.may_point_to_stack()) stack.escape(stack.load_above(from.offset()));
    spoil(to, bytes);
    return;
  }
  std::vector<Value> words;
  const auto size_at = [&](std::uint64_t at) {
    return static_cast<unsigned>(std::min<std::uint64_t>(count - at, 8));
  };
  for (std::uint64_t at = 0; at < count; at += 8) words.push_back(load(from, at, size_at(at)));
  for (std::uint64_t at = 0; at < count; at += 8)
    stack.store(to.offset() + static_cast<Offset>(at), size_at(at), words[at / 8]);
}

void Machine::run(const Operation& operation) {
  const Value a = value_of(operation.a);
  const Value b = value_of(operation.b);
  const Action action = operation.action;
  if (action <= Action::unknown) {
    slots.at(operation.result) = computed(action, operation.size, a, b);
  } else if (action == Action::load) {
    slots.at(operation.result) = load(a, operation.size);
  } else if (action == Action::store) {
    store(a, operation.size, b);
  } else if (action == Action::select) {
    const auto choice = holds(operation.condition, compared_size_, compared_[0], compared_[1]);
    Value result = choice == false ? b : a;
    if (!choice && a != b) {
      result = joined(a, b);
      for (const Value& compared : compared_) result.taints |= compared.taints;
    }
    slots.at(operation.result) = result.part(operation.size);
  } else if (action == Action::spoil || action == Action::fill) {
    fill(a, b, action == Action::fill && slots.at(operation.result).number(operation.size) == 0U);
  } else {
    compared_size_ = operation.size;
    compared_ = action == Action::compare ? std::array{a, b}
                                          : std::array{Value::unknown(a.taints), Value()};
  }
}

std::optional<bool> Machine::decide(const Operation& branch) {
  const bool by_flags = branch.action == Action::branch;
  const auto [a, b] = by_flags ? compared_ : std::array{value_of(branch.b), Value::of(0)};
  const auto choice = holds(branch.condition, by_flags ? compared_size_ : branch.size, a, b);
  if (!choice) runtime.branched_on |= a.taints | b.taints;
  return choice;
}

void Machine::run_unknown_function(std::optional<std::size_t> arguments) {
  // A register may be left over from other work, so it helps to know which are arguments. AArch64
  // also passes the place for a result.
  constexpr std::size_t most_arguments = 14;
  constexpr Slot indirect_result = 8;
  for (std::size_t i = 0; i < arguments.value_or(most_arguments); ++i) stack.escape(argument(i));
  if (convention_->return_address_bytes == 0) stack.escape(slots[indirect_result]);
  stack.forget_escaped();
  runtime.opt_ins.clear();
}

void Machine::end_call(const Value& result) {
  const auto before = slots;
  slots.fill({});
  for (const Slot slot : convention_->preserved) slots.at(slot) = before.at(slot);
  slots[slot::stack_pointer] = before[slot::stack_pointer];
  slots.at(convention_->result) = result;
  compared_ = {};
}

bool Machine::join(const Machine& other) {
  bool has_changed = stack.join(other.stack);
  const auto take = [&](Value& own, const Value& theirs) {
    if (own == theirs) return;
    const Value both = joined(own, theirs);
    has_changed |= both != own;
    own = both;
  };
  for (std::size_t i = 0; i < slot::first_temporary; ++i) take(slots.at(i), other.slots.at(i));
  for (std::size_t i = 0; i < compared_.size(); ++i)
    take(compared_.at(i), compared_size_ == other.compared_size_ ? other.compared_.at(i) : Value());
  if (runtime == other.runtime) return has_changed;
  const RuntimeState before = runtime;
  runtime.pushed.insert(other.runtime.pushed.begin(), other.runtime.pushed.end());
  std::erase_if(runtime.opt_ins,
                [&](const auto& opt_in) { return !is_among(opt_in, other.runtime.opt_ins); });
  runtime.is_in_stub |= other.runtime.is_in_stub;
  runtime.has_asked |= other.runtime.has_asked;
  runtime.branched_on |= other.runtime.branched_on;
  return has_changed || runtime != before;
}

}  // namespace cuda_budget
