#include "measure/roles.hpp"

#include <algorithm>
#include <set>

namespace cuda_budget {
namespace {

bool is_empty(const Unit& unit) {
  return std::ranges::all_of(unit.images, [](const Image& image) {
    return image.functions.empty() && image.variables.empty();
  });
}

bool shares_a_symbol(const Image& result, const std::vector<const Unit*>& inputs) {
  std::set<std::string_view> names;
  for (const Function& function : result.functions) names.insert(function.mangled);
  for (const Variable& variable : result.variables) names.insert(variable.mangled);
  const auto is_in_result = [&](const auto& entity) {
    return entity.defined && names.contains(entity.mangled);
  };
  return std::ranges::any_of(inputs, [&](const Unit* input) {
    return std::ranges::any_of(input->images, [&](const Image& image) {
      return std::ranges::any_of(image.functions, is_in_result) ||
             std::ranges::any_of(image.variables, is_in_result);
    });
  });
}

}  // namespace

UnitRole role_of(const DeviceObject& object, const DeviceCode& code, const Unit& unit,
                 const std::vector<const Unit*>& link_inputs) {
  if (code.relocatable) return UnitRole::link_input;
  if (code.embedded_as) return UnitRole::whole_program;
  if (code.from_offload_link) return UnitRole::link_result;
  const auto says_so = [](const Image& image) { return image.from_nvlink || image.from_lto; };
  if (std::ranges::any_of(unit.images, says_so)) return UnitRole::link_result;
  if (!object.from_device_link) return UnitRole::whole_program;
  // The object that a device link writes holds nothing but that link's result.
  if (!object.host_linked) return UnitRole::link_result;

  // An executable holds the link's result among whole-program files, and cubins of CUDA 12 do not
  // say which they are. A result has no source and no PTX. It is empty if the link had nothing to
  // do, and otherwise it has the symbols of the inputs.
  if (unit.origin.source || unit.holds(Code::ptx) || unit.holds(Code::tile))
    return UnitRole::whole_program;
  return is_empty(unit) || shares_a_symbol(unit.images.front(), link_inputs)
             ? UnitRole::link_result
             : UnitRole::whole_program;
}

}  // namespace cuda_budget
