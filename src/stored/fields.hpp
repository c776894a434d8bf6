// Each stored type lists its field names once, in a `fields` function that serves both reading and
// writing. The function is given a visitor `v`, and names each field in one of four ways:
//
//   v(name, field)           The field is always written, and must be there to be read.
//   v.sparse(name, field)    It is left out when it is empty, false or 0.
//   v.or_empty(name, field)  It is an optional that is written as "" when it has no value.
//   v.derived(name, x, f)    It is written as `f(x)`. Other fields tell it, so it is not read.
//
// A field that is added after a release must be sparse, so that older files still open.
#pragma once

#include <concepts>
#include <type_traits>

namespace cuda_budget::stored {

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

/// Whether each field of the type gets a line of its own. Other objects take one line each.
template <class T>
inline constexpr bool spread = false;

}  // namespace cuda_budget::stored
