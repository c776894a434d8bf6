#include "measure/unused_members.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "binary/host/host_object.hpp"
#include "compiler/toolkit.hpp"

namespace cuda_budget {
namespace {

bool is_member_with_data(const Unit& unit) {
  return unit.origin.object.member && !unit.origin.toolkit &&
         std::ranges::any_of(unit.images,
                             [](const Image& image) { return !image.variables.empty(); });
}

/// What an LTO object needs on the device cannot be read.
bool hides_its_needs(const Unit* unit) {
  return std::ranges::all_of(unit->images,
                             [](const Image& image) { return image.code == Code::lto; });
}

template <class Visit>
void for_each_device_symbol(const Unit& unit, Visit visit) {
  for (const Image& image : unit.images) {
    std::ranges::for_each(image.functions, visit);
    std::ranges::for_each(image.variables, visit);
  }
}

}  // namespace

std::vector<ObjectName> find_unused_members(const Build& build,
                                            const std::vector<DeviceObject>& objects,
                                            const LinkUnits& link) {
  const std::vector<const Unit*> units = link.units();
  std::set<ObjectName> unused;
  for (const Unit* unit : units) {
    if (is_member_with_data(*unit)) unused.insert(unit->origin.object);
  }
  if (unused.empty() || !link.gaps.empty() || std::ranges::any_of(units, hides_its_needs)) {
    return {};
  }

  std::unordered_set<std::string_view> needed{"main"};
  std::vector<std::pair<ObjectName, std::vector<std::string_view>>> offers;
  for (const DeviceObject& object : objects) {
    if (is_toolkit_library(object.path)) continue;
    HostSymbols symbols = read_host_symbols(object.bytes);
    needed.insert(symbols.needed.begin(), symbols.needed.end());
    offers.emplace_back(name_of_object(object, build.roots()), std::move(symbols.exported));
  }
  // A member that was numbered, to tell it from another of its name, has no host symbols here.
  std::erase_if(unused, [&](const ObjectName& member) {
    return std::ranges::none_of(offers, [&](const auto& offer) { return offer.first == member; });
  });
  for (const Unit* unit : units) {
    auto& offered =
        offers.emplace_back(unit->origin.object, std::vector<std::string_view>{}).second;
    for_each_device_symbol(*unit, [&](const auto& symbol) {
      if (!symbol.defined) needed.insert(symbol.mangled);
      if (symbol.defined && symbol.binding != Binding::local) offered.emplace_back(symbol.mangled);
    });
  }
  for (const auto& [member, names] : offers) {
    const auto is_needed = [&](std::string_view name) { return needed.contains(name); };
    if (unused.contains(member) && std::ranges::any_of(names, is_needed)) unused.erase(member);
  }
  return {unused.begin(), unused.end()};
}

}  // namespace cuda_budget
