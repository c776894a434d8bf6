// In final code the frame pointer is R2, and the entry of a kernel that needs one says that R2
// keeps its value. The compiler's helpers, such as that for division, say the same where R2 holds
// their return address.
#include "binary/device/frame_pointer.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

constexpr std::string_view keeps_r2 = "\x08\x82\x80\x80\x28";  // DW_CFA_same_value R2
constexpr std::string_view return_address_rule =
    "\x16\x80\x82\x80\x28";  // DW_CFA_val_expression R256

/// An entry lists the registers that it keeps, and then its return address. A kernel has none.
bool is_of_a_callee(std::string_view rules) {
  while (rules.size() >= keeps_r2.size() && rules.front() == keeps_r2.front())
    rules.remove_prefix(keeps_r2.size());
  return rules.starts_with(return_address_rule);
}

bool has_own_callees(const Image& image) {
  return std::ranges::any_of(image.functions, [](const Function& function) {
    return function.defined && (!function.kernel || function.keeps_own_callees());
  });
}

}  // namespace

bool may_have_frame_pointer(std::string_view debug_frame, const Image& image) {
  constexpr auto none = std::string_view::npos;
  if (image.relocatable || debug_frame.empty()) return true;
  auto at = debug_frame.find(keeps_r2);
  if (at == none || has_own_callees(image)) return at != none;
  while (at != none && is_of_a_callee(debug_frame.substr(at)))
    at = debug_frame.find(keeps_r2, at + 1);
  return at != none;
}

}  // namespace cuda_budget
