#include "launches/value.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

std::uint64_t mask_of(unsigned bytes) { return bytes >= 8 ? all_bits : ~(all_bits << (8 * bytes)); }

std::int64_t as_signed(std::uint64_t bits, unsigned size) {
  const unsigned spare = 64 - (8 * std::clamp(size, 1U, 8U));
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

/// Gives a stack address that is too far to be real no exact place.
Value moved(const Value& pointer, std::uint64_t distance) {
  const auto offset = static_cast<Offset>(pointer.bits + distance);
  const bool is_exact = pointer.offset() != Value::whole_stack && offset > Value::whole_stack &&
                        offset < -Value::whole_stack;
  return is_exact ? Value::on_stack(offset, pointer.kind)
                  : Value::on_stack(Value::whole_stack, Value::Kind::in_stack);
}

Value with_pointer(Action action, const Value& pointer, const Value& other) {
  const std::optional<std::uint64_t> number = other.number();
  if (action == Action::add && number) return moved(pointer, *number);
  if (action == Action::subtract && number) return moved(pointer, 0 - *number);
  if (action == Action::subtract && pointer.kind == Value::Kind::stack &&
      other.kind == Value::Kind::stack)
    return Value::of(pointer.bits - other.bits);
  if (action == Action::bit_and && number && *number >= all_bits << 12U)
    return moved(pointer, (pointer.bits & *number) - pointer.bits);
  if (action == Action::shift_left && number == 0U) return pointer;
  // An array lies upwards from its address. But a compiler may first add an index to the frame's
  // top.
  constexpr Offset frame_top = -16;
  const bool goes_up =
      action == Action::add && !other.may_point_to_stack() && pointer.offset() < frame_top;
  return Value::on_stack(goes_up ? pointer.offset() : Value::whole_stack, Value::Kind::in_stack);
}

Value of_numbers(Action action, unsigned size, std::uint64_t a, std::uint64_t b) {
  const std::int64_t divisor = as_signed(b, size);
  if (action == Action::add) return Value::of(a + b);
  if (action == Action::subtract) return Value::of(a - b);
  if (action == Action::multiply) return Value::of(a * b);
  if (action == Action::divide && b != 0) return Value::of(a / b);
  if (action == Action::divide_signed && divisor > 0)
    return Value::of(static_cast<std::uint64_t>(as_signed(a, size) / divisor));
  return {};
}

/// A `dim3` travels with its x and y in one register, so bits are followed one by one.
Value of_bits(Action action, unsigned size, const Value& a, const Value& b) {
  const std::uint64_t zeros_a = a.known & ~a.bits;
  const std::uint64_t zeros_b = b.known & ~b.bits;
  if (action == Action::bit_or || (action == Action::add && (zeros_a | zeros_b) == all_bits))
    return {a.bits | b.bits, a.bits | b.bits | (zeros_a & zeros_b)};
  if (action == Action::bit_and) return {a.bits & b.bits, (a.bits & b.bits) | zeros_a | zeros_b};
  if (action == Action::bit_xor) return {(a.bits ^ b.bits) & a.known & b.known, a.known & b.known};
  if (const std::optional<std::uint64_t> count = b.number(1)) {
    const std::uint64_t by = *count % (size == 8 ? 64 : 32);
    if (action == Action::shift_left) return {a.bits << by, ~(~a.known << by)};
    if (action == Action::shift_right) return {a.bits >> by, ~(~a.known >> by)};
    if (action == Action::shift_signed) {
      return {static_cast<std::uint64_t>(as_signed(a.bits, size) >> by),
              static_cast<std::uint64_t>(as_signed(a.known, size) >> by)};
    }
  }
  const auto [left, right] = std::pair(a.number(), b.number());
  if (left && right) return of_numbers(action, size, *left, *right);
  if (action == Action::add && size == 8 && (left || right))
    return {left.value_or(0) + right.value_or(0), 0, Value::Kind::table_entry};
  return {};
}

}  // namespace

std::optional<std::uint64_t> Value::number(unsigned size, unsigned first) const {
  const std::uint64_t mask = mask_of(size);
  if (kind != Kind::number || ((known >> (8 * first)) & mask) != mask) return std::nullopt;
  return (bits >> (8 * first)) & mask;
}

Value Value::part(unsigned size, unsigned first) const {
  if (size >= 8 && first == 0) return *this;
  const std::uint64_t mask = mask_of(size);
  if (kind != Kind::number) return {0, ~mask, Kind::number, taints};
  const std::uint64_t own = (known >> (8 * first)) | ~mask;
  return {(bits >> (8 * first)) & mask, own, Kind::number,
          own == all_bits ? std::uint8_t{0} : taints};
}

Value joined(const Value& earlier, const Value& later) {
  if (earlier == later) return earlier;
  Value result;
  if (earlier.may_point_to_stack() || later.may_point_to_stack()) {
    const auto lowest = [](const Value& value) {
      return value.may_point_to_stack() ? value.offset() : -Value::whole_stack;
    };
    const bool sinks = earlier.kind == Value::Kind::in_stack && lowest(later) < lowest(earlier);
    result = Value::on_stack(sinks ? Value::whole_stack : std::min(lowest(earlier), lowest(later)),
                             Value::Kind::in_stack);
  } else if (earlier.kind == Value::Kind::number && later.kind == Value::Kind::number) {
    // Whole halves are lost at once, so that a loop's counter does not lose one bit in each turn.
    const std::uint64_t agreed = earlier.known & later.known & ~(earlier.bits ^ later.bits);
    for (const std::uint64_t half : {mask_of(4), ~mask_of(4)})
      result.known |= (agreed & half) == half ? half : 0;
    result.bits = earlier.bits & result.known;
  }
  result.taints = earlier.taints | later.taints;
  return result;
}

Value computed(Action action, unsigned size, const Value& a, const Value& b) {
  if (action == Action::move || (action == Action::add && b.number() == 0U)) return a.part(size);
  if (action == Action::sign_extend) {
    const Value low = a.part(size);
    return {static_cast<std::uint64_t>(as_signed(low.bits, size)),
            static_cast<std::uint64_t>(as_signed(low.known, size)), Value::Kind::number,
            low.taints};
  }
  const auto plain = [&](const Value& value) {
    return value.kind == Value::Kind::number ? value.part(size) : Value().part(size);
  };
  Value result;
  if (size == 8 && a.may_point_to_stack()) {
    result = with_pointer(action, a, b);
  } else if (size == 8 && b.may_point_to_stack()) {
    result = with_pointer(action == Action::add ? action : Action::unknown, b, a);
  } else if (action != Action::unknown) {
    result = of_bits(action, size, plain(a), plain(b));
  }
  if (!result.number()) result.taints = a.taints | b.taints;
  return result.part(size);
}

std::optional<bool> holds(Condition condition, unsigned size, const Value& a, const Value& b) {
  const auto code = static_cast<unsigned>(condition);
  const auto plain = static_cast<Condition>(code & ~1U);
  const bool is_opposite = (code & 1U) != 0;
  const Value left = a.part(size);
  const Value right = b.part(size);
  if (plain == Condition::equal) {
    const bool is_null_test = left.kind == Value::Kind::stack && right.number() == 0U;
    if (is_null_test || (left.known & right.known & (left.bits ^ right.bits)) != 0)
      return is_opposite;
    if (left.kind == Value::Kind::stack && right.kind == Value::Kind::stack)
      return (left.bits == right.bits) != is_opposite;
  }
  if (!left.number() || !right.number() || plain == Condition::other) return std::nullopt;
  bool result = left.bits == right.bits;
  if (plain == Condition::less) result = as_signed(left.bits, size) < as_signed(right.bits, size);
  if (plain == Condition::greater)
    result = as_signed(left.bits, size) > as_signed(right.bits, size);
  if (plain == Condition::below) result = left.bits < right.bits;
  if (plain == Condition::above) result = left.bits > right.bits;
  if (plain == Condition::negative) result = as_signed(left.bits - right.bits, size) < 0;
  return result != is_opposite;
}

}  // namespace cuda_budget
