#include "probe/causes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "compare/diff.hpp"
#include "names/names.hpp"
#include "source/lambdas.hpp"

namespace cuda_budget {
namespace {

double badness(const Violation& violation) {
  if (!violation.used || !violation.limit) return 1e18;
  const double used = std::max(*violation.used, 0.5);
  const double limit = std::max(*violation.limit, 0.5);
  return info(violation.resource).at_least ? limit / used : used / limit;
}

/// How much worse the figure has got, or 0 if nothing tells.
double regression_of(const Violation& violation) {
  if (!violation.before || violation.breach == Breach::not_measured) return 0;
  return violation.used
             ? std::max(relative_growth(violation.resource, *violation.before, *violation.used),
                        0.0)
             : 1e18;
}

std::string source_of(const Kernel& kernel, const Violation& violation) {
  const Resource resource = violation.resource;
  if (resource == Resource::threads && kernel.block_limited_by == Limiter::launch_bounds) {
    return "__launch_bounds__";
  }
  // A flag reaches every kernel of its file.
  if (resource == Resource::perf_warnings && kernel.perf_warnings &&
      kernel.perf_warnings->size() == 1 &&
      kernel.perf_warnings->front().kind == PerfWarningKind::register_cap_ignored) {
    return kernel.perf_warnings->front().text;
  }
  if (resource == Resource::launch_errors) return kernel.mangled;
  if (resource == Resource::params) return largest_argument_type(kernel).value_or(kernel.name);
  const std::vector<Share>& shares = shares_of(kernel, resource_behind(violation));
  if (shares.empty()) return kernel.name;
  if (&shares == &kernel.register_chain) return shares.back().name;
  if (&shares == &kernel.stack_path && !kernel.stack) {
    // Kernels may enter one cycle at different functions, so it goes by its first name.
    const auto start = std::ranges::find(shares, shares.back().name, &Share::name);
    return std::ranges::min_element(start, shares.end(), {}, &Share::name)->name;
  }
  return std::ranges::max_element(shares, {}, &Share::amount)->name;
}

}  // namespace

std::optional<std::string> largest_argument_type(const Kernel& kernel) {
  const Words types = parameter_types(kernel.signature);
  const auto& sizes = kernel.argument_sizes;
  // The front end cannot be asked for the size of a lambda, which has no name.
  if (const auto lambda = std::ranges::find_if(types, mentions_lambda);
      sizes.empty() && lambda != types.end()) {
    return *lambda;
  }
  const auto largest = std::ranges::max_element(sizes);
  if (types.empty() || types.size() != sizes.size() || *largest <= pointer_bytes)
    return std::nullopt;
  return types[static_cast<std::size_t>(largest - sizes.begin())];
}

Resource resource_behind(const Violation& violation) {
  if (violation.limited_by == Limiter::registers) return Resource::regs;
  return violation.limited_by == Limiter::shared_memory ? Resource::smem : violation.resource;
}

std::vector<SymbolGroup> shown_groups(const Module& module, Resource resource,
                                      const ModuleChange* changes, std::size_t most) {
  constexpr std::size_t most_changed = 3;
  std::vector<SymbolGroup> shown;
  std::size_t extra = 0;
  for (SymbolGroup& group : group_symbols(bank_of(module, resource))) {
    if (shown.size() >= most &&
        (extra == most_changed ||
         growth_of(changes, resource, group.first().name, group.copies) == nullptr)) {
      continue;
    }
    if (shown.size() >= most) ++extra;
    shown.push_back(std::move(group));
  }
  return shown;
}

std::vector<Cause> causes_of(const std::vector<Module>& modules,
                             const std::vector<Violation>& violations) {
  if (violations.empty()) return {};
  std::map<std::optional<ModuleKey>, std::map<std::string_view, Case>> subjects;
  for (const Module& module : modules) {
    auto& own = subjects[module.id];
    own[{}] = {nullptr, &module, nullptr};
    for (const Kernel& kernel : module.kernels) own[kernel.mangled] = {nullptr, &module, &kernel};
  }
  const auto view = [](const std::optional<std::string>& text) {
    return text ? std::string_view(*text) : std::string_view{};
  };

  std::vector<Cause> causes;
  std::map<
      std::tuple<Severity, Authority, Breach, std::optional<Resource>, std::string, ModulePart>,
      std::size_t>
      places;
  for (const Violation& violation : violations) {
    Case entry = subjects[violation.module][view(violation.mangled)];
    entry.violation = &violation;
    std::optional<Resource> resource = violation.resource;
    std::string source;
    ModulePart part;
    if (violation.breach == Breach::not_measured) {
      resource.reset();
      source = view(violation.reason);
    } else if (entry.kernel != nullptr && violation.breach == Breach::added) {
      source = without_template_arguments(entry.kernel->name);
    } else if (violation.resource == Resource::runs_on) {
      for (const StrandedKernels& unit : violation.stranded) {
        source += unit.origin.object.file + ":" + join(unit.kernels, ",") + ";";
      }
    } else if (info(violation.resource).of_target) {
      for (const Arch& arch : violation.summed_archs) source += arch.name();
    } else if (entry.kernel != nullptr && (violation.breach != Breach::may_be_low ||
                                           violation.resource == Resource::launch_errors)) {
      source = without_template_arguments(source_of(*entry.kernel, violation));
    } else if (entry.kernel == nullptr && entry.module != nullptr) {
      part = entry.module->part;
    } else if (entry.kernel == nullptr) {
      source = view(violation.kernel);
    }
    const auto [place, is_new] = places.try_emplace(
        {violation.severity, violation.authority, violation.breach, resource, source, part},
        causes.size());
    if (is_new) causes.emplace_back();
    causes[place->second].cases.push_back(entry);
  }
  for (Cause& cause : causes) {
    std::ranges::stable_sort(cause.cases, std::greater{}, [](const Case& entry) {
      return std::pair(regression_of(*entry.violation), badness(*entry.violation));
    });
  }
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    const Violation& lead = *cause.lead().violation;
    return std::tuple(lead.severity != Severity::error, lead.authority != Authority::toolchain,
                      lead.breach == Breach::not_measured, -regression_of(lead), lead.resource,
                      -badness(lead));
  });
  return causes;
}

}  // namespace cuda_budget
