// Small operations on vectors that C++20 lacks.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace cuda_budget {

/// Adds `more` to the end of `list`.
template <class T>
void append(std::vector<T>& list, std::vector<T> more) {
  list.insert(list.end(), std::make_move_iterator(more.begin()),
              std::make_move_iterator(more.end()));
}

template <class Range, class Value>
bool is_among(const Value& value, const Range& range) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

}  // namespace cuda_budget
