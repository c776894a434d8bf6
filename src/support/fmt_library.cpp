// The body of {fmt}, compiled once. In its header-only form, every unit would take seconds to
// compile it again, and a shared library would slow the launcher's start.
#include <fmt/format-inl.h>

// The header leaves these two to the library.
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
