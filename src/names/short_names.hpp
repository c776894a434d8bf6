// What is kept of a name that is too long to show, and how people can give it back to us.
// shortened() of names.hpp is defined here.
#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"

namespace cuda_budget {

/// Takes the middle out of any text that is longer than `width` bytes.
std::string without_middle(std::string_view text, std::size_t width,
                           std::optional<std::size_t> end_bytes = {});

/// Does the same, and adds the text's checksum.
std::string cut_to(std::string_view text, std::size_t width);

/// Whether `printed` is a form in which we show the kernel or symbol `name`.
bool is_shown_for(std::string_view printed, std::string_view name, std::string_view signature = {});

/// Returns a glob for the instances of this template that run the same functor, such as
/// `ops::scan<*Advect*>`. Any other name, and one that holds a lambda, stands for itself.
std::string family_of(std::string_view name);

/// Shortens names that are shown together, where there is room to wrap them. Instances of a
/// template get the least width at which they differ in more than their checksums, as far as any
/// width does that. The result has the order of `names`, which must be distinct.
Words shortened_apart(const Words& names);

}  // namespace cuda_budget
