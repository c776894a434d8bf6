#include "launches/stack.hpp"

#include <algorithm>

namespace cuda_budget {

std::vector<Stack::Cell>::const_iterator Stack::first_ending_after(Offset offset) const {
  return std::ranges::partition_point(cells_,
                                      [&](const Cell& cell) { return cell.end() <= offset; });
}

Offset Stack::top_above(Offset offset) const {
  const auto top =
      std::find_if(tops_.rbegin(), tops_.rend(), [&](Offset each) { return each > offset; });
  return top == tops_.rend() || offset == Value::whole_stack ? -Value::whole_stack : *top;
}

std::optional<Value> Stack::load(Offset offset, unsigned size) const {
  std::optional<Value> result;
  for (auto cell = first_ending_after(offset); cell != cells_.end() && cell->offset < offset + size;
       ++cell) {
    if (cell->offset == offset && cell->size == size) return cell->value;
    const Offset first = std::max(offset, cell->offset);
    const auto bytes = static_cast<unsigned>(std::min(offset + size, cell->end()) - first);
    const Value part = cell->value.part(bytes, static_cast<unsigned>(first - cell->offset));
    const auto shift = static_cast<unsigned>(8 * (first - offset));
    if (!result) result = Value().part(size);
    if (part.kind != Value::Kind::number) continue;
    result->bits |= part.bits << shift;
    result->known |= (part.known & ~Value().part(bytes).known) << shift;
    result->taints |= part.taints;
  }
  return result;
}

Value Stack::load_above(Offset offset) const {
  Value result;
  const Offset top = top_above(offset);
  for (auto cell = first_ending_after(offset); cell != cells_.end() && cell->offset < top; ++cell) {
    if (cell->value.may_point_to_stack()) result = joined(cell->value, result);
  }
  return result;
}

void Stack::store(Offset offset, unsigned size, const Value& value) {
  forget(offset, offset + size);
  cells_.insert(first_ending_after(offset), {offset, size, value.part(size)});
  // An unoptimised function has new temporaries for each launch, and each branch copies them all.
  constexpr std::size_t most_cells = 384;
  if (cells_.size() <= most_cells) return;
  const Cell& middle = cells_[most_cells / 2];
  const Cell oldest = middle.offset == offset ? cells_[(most_cells / 2) + 8] : middle;
  escape(oldest.value);
  forget(oldest.offset, oldest.end());
}

void Stack::forget(Offset first, Offset end) {
  const auto begin = first_ending_after(first);
  auto last = begin;
  std::vector<Cell> remnants;
  for (; last != cells_.end() && last->offset < end; ++last) {
    if (last->offset < first) {
      const auto bytes = static_cast<unsigned>(first - last->offset);
      remnants.push_back({last->offset, bytes, last->value.part(bytes)});
    }
    if (last->end() > end) {
      const auto bytes = static_cast<unsigned>(last->end() - end);
      remnants.push_back({end, bytes, last->value.part(bytes, last->size - bytes)});
    }
  }
  cells_.insert(cells_.erase(begin, last), remnants.begin(), remnants.end());
}

void Stack::forget_above(const Value& pointer) {
  // The write may have been shorter, and so have left the pointers that were there.
  escape(load_above(pointer.offset()));
  forget(pointer.offset(), top_above(pointer.offset()));
}

void Stack::escape(const Value& value) {
  if (!value.may_point_to_stack()) return;
  Offset& lowest = escaped_.try_emplace(top_above(value.offset()), value.offset()).first->second;
  lowest = std::min(lowest, value.offset());
}

void Stack::forget_escaped() {
  for (std::map<Offset, Offset> done; done != escaped_;) {
    done = escaped_;
    for (const auto& [top, lowest] : done) {
      for (auto cell = first_ending_after(lowest); cell != cells_.end() && cell->offset < top;
           ++cell)
        escape(cell->value);
      forget(lowest, top);
    }
  }
}

void Stack::leave_frame() {
  forget(Value::whole_stack, tops_.back());
  escaped_.erase(tops_.back());
  tops_.pop_back();
}

bool Stack::join(const Stack& other) {
  if (cells_ == other.cells_ && escaped_ == other.escaped_) return false;
  const std::map<Offset, Offset> escaped = escaped_;
  for (const auto& [top, lowest] : other.escaped_) {
    Offset& own = escaped_.try_emplace(top, lowest).first->second;
    own = std::min(own, lowest);
  }
  std::vector<Cell> cells;
  for (const Cell& cell : cells_) {
    const std::optional<Value> theirs = other.load(cell.offset, cell.size);
    if (theirs || cell.value.may_point_to_stack())
      cells.push_back(
          {cell.offset, cell.size, joined(cell.value, theirs.value_or(Value())).part(cell.size)});
  }
  std::swap(cells, cells_);
  // A pointer that only the other path has stored must not be lost.
  for (const Cell& cell : other.cells_) {
    if (cell.value.may_point_to_stack() &&
        !load(cell.offset, 8).value_or(Value()).may_point_to_stack())
      store(cell.offset, 8, joined(Value(), cell.value));
  }
  return cells != cells_ || escaped != escaped_;
}

}  // namespace cuda_budget
