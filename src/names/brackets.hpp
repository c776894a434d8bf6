// The one reader of the brackets in a demangled name. A name's structure is its top level: the
// scopes, commas and spaces that lie in no brackets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_budget {

/// Blanks what lies in brackets, so `a::k<b::c>(int)` gives `a::k<____>(___)`. A place in the
/// result is the same place in `text`. A bracket that is never closed runs to the end.
std::string top_level_of(std::string_view text);

/// Splits at each `separator` that is in no brackets, and trims the pieces.
std::vector<std::string_view> split_top_level(std::string_view text, std::string_view separator);

/// Takes the brackets that end `text` off it, and returns them with their contents. `pair` is `()`
/// or `<>`. It takes nothing if `text` ends otherwise.
std::string_view take_last_brackets(std::string_view& text, std::string_view pair);

}  // namespace cuda_budget
