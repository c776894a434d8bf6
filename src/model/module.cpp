#include "model/module.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cuda_budget {
namespace {

Bank Module::* bank_member(Resource resource) {
  if (info(resource).bank == nullptr) fail("{} is not a bank of symbols", info(resource).keyword);
  return info(resource).bank;
}

}  // namespace

const Bank& bank_of(const Module& module, Resource resource) {
  return module.*bank_member(resource);
}
Bank& bank_of(Module& module, Resource resource) { return module.*bank_member(resource); }

Figure figure_of(const Module& module, Resource resource) {
  const auto figure = info(resource).of_module;
  return figure == nullptr ? Figure{} : figure(module);
}

Figure figure_of(const Kernel& kernel, Resource resource) {
  const auto figure = info(resource).of_kernel;
  return figure == nullptr ? Figure{} : figure(kernel);
}

const std::vector<Share>& shares_of(const Kernel& kernel, Resource resource) {
  static const std::vector<Share> none;
  return info(resource).shares == nullptr ? none : kernel.*info(resource).shares;
}

Words registers_from(const Kernel& kernel) {
  Words names;
  for (const Share& step : kernel.register_chain) names.push_back(step.name);
  if (names.empty()) names.push_back(kernel.name);
  return names;
}

void for_each_share(Kernel& kernel, const std::function<void(Share&)>& visit) {
  for (const ResourceInfo& resource : resources()) {
    if (resource.shares != nullptr) std::ranges::for_each(kernel.*resource.shares, visit);
  }
}

std::optional<Size> upper_bound_of(const Kernel& kernel, Resource resource) {
  const auto bound = info(resource).upper_bound;
  return bound == nullptr ? std::nullopt : bound(kernel);
}

}  // namespace cuda_budget
