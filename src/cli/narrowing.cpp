#include "cli/narrowing.hpp"

#include <algorithm>
#include <functional>

#include "support/error.hpp"

namespace cuda_budget {

Rule filter_of(const Request& request) {
  Rule filter;
  filter.kernels = request.kernels;
  for (const std::string& word : request.archs) {
    const auto arch = Arch::parse(word);
    if (!arch) fail("--archs takes architectures such as 90 or sm_90, not \"{}\"", word);
    filter.archs.push_back(*arch);
  }
  return filter;
}

std::vector<Module> narrowed(std::vector<Module> modules, const Rule& filter,
                             const std::string& target) {
  const bool had_modules = !modules.empty();
  std::erase_if(modules, [&](const Module& module) { return !filter.covers(module.arch); });
  if (had_modules && modules.empty()) {
    fail("{} has no code for {}", target, filter.archs.front().name());
  }
  bool any_kernel = false;
  for (Module& module : modules) {
    std::erase_if(module.kernels,
                  [&](const Kernel& kernel) { return !filter.covers_kernel(kernel.name); });
    any_kernel |= !module.kernels.empty();
  }
  if (filter.kernels.empty()) return modules;
  if (!any_kernel) {
    fail("no kernel of {} matches \"{}\"", target, join(filter.kernels, "\" or \""));
  }
  std::erase_if(modules, [](const Module& module) { return module.kernels.empty(); });
  return modules;
}

std::vector<Module> narrowed_to_name(std::vector<Module> modules, const std::string& name,
                                     const std::string& target) {
  const auto wanted = [&](const auto& entity) {
    return answers_to(name, entity.name, entity.mangled);
  };
  for (Module& module : modules) std::erase_if(module.kernels, std::not_fn(wanted));
  std::erase_if(modules, [&](const Module& module) {
    return module.kernels.empty() && std::ranges::none_of(bank_resources(), [&](Resource resource) {
             return std::ranges::any_of(bank_of(module, resource).symbols, wanted);
           });
  });
  if (modules.empty()) {
    fail(R"({} has no symbol or kernel "{}"; a glob such as "*{}*" finds parts of names)", target,
         name, name);
  }
  return modules;
}

}  // namespace cuda_budget
