#include "budget/suggest.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "budget/rule.hpp"
#include "names/stable_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto suggested_resources =
    std::to_array({Resource::cmem, Resource::gmem, Resource::regs, Resource::smem, Resource::stack,
                   Resource::spills});

/// The tags in the namespaces of CUB and Thrust change with the list of architectures.
std::string with_any_tags(std::string_view name) {
  std::string glob;
  for (auto end = name.find("::"); end != std::string_view::npos; end = name.find("::")) {
    const std::string scope(name.substr(0, end + 2));
    glob += without_version_tags("::" + scope) == "::" ? "*::" : scope;
    name.remove_prefix(end + 2);
  }
  return glob += name;
}

/// One glob stands for all instances of a template. What CMake or the grammar would read in its own
/// way becomes a `?`.
std::string glob_for(const std::string& name) {
  const auto open = name.find('<');
  std::string glob = with_any_tags(name.substr(0, open)) + (open == std::string::npos ? "" : "<*>");
  if (!glob_matches(glob, name)) glob.pop_back();
  std::ranges::replace_if(
      glob,
      [](char c) {
        return contains("\"\\$;[]@", std::string_view(&c, 1)) ||
               static_cast<unsigned char>(c) < ' ';
      },
      '?');
  if (is_keyword(glob)) glob.back() = '?';
  return glob;
}

std::string with_headroom(Resource resource, Size used, std::optional<Size> ceiling) {
  constexpr Size kib = 1024;
  const bool per_thread = resource == Resource::stack || resource == Resource::spills;
  // Registers are granted in eights. No stack and no spills is worth keeping as it is.
  Size step = per_thread && used < 4 * kib ? 16 : kib;
  if (resource == Resource::regs) step = 8;
  Size limit = round_up(used + (used + 9) / 10, step);
  if (!per_thread) limit = std::max(limit, step);
  limit = std::max(used, std::min(limit, ceiling.value_or(limit)));
  const bool in_kib = info(resource).scale == Scale::bytes && limit > 0 && limit % kib == 0;
  return in_kib ? formatted("{}K", limit / kib) : std::to_string(limit);
}

/// What is known of one resource over the whole target.
struct Survey {
  std::set<Arch> archs;              ///< Every figure on these is known.
  std::map<std::string, Size> most;  ///< By the kernel's glob. A module's figure has an empty one.
  std::set<std::string> unbounded;
  std::optional<Size> ceiling;
};

bool is_measured(const Module& module, const ResourceInfo& resource) {
  if (!resource.per_kernel()) return figure_of(module, resource.id) != Figure{};
  return module.code != Code::lto && std::ranges::all_of(module.kernels, [&](const Kernel& kernel) {
           return kernel.origin.toolkit || figure_of(kernel, resource.id) != Figure{};
         });
}

/// With no log of ptxas, spills are only known to lie in a range. The build's check will have one.
Figure figure_to_allow(const Kernel& kernel, Resource resource) {
  if (resource == Resource::spills && kernel.spill_stores_at_most)
    return {kernel.spill_stores_at_most};
  return figure_of(kernel, resource);
}

Survey survey_of(const std::vector<Module>& modules, const ResourceInfo& resource) {
  Survey survey;
  for (const Module& module : modules) survey.archs.insert(module.arch);
  for (const Module& module : modules) {
    if (!is_measured(module, resource))
      std::erase_if(survey.archs, [&](const Arch& arch) { return arch.selects(module.arch); });
  }
  const auto include = [&](const std::string& glob, const Figure& figure) {
    if (figure.unbounded) survey.unbounded.insert(glob);
    survey.most[glob] = std::max(survey.most[glob], figure.value.value_or(0));
  };
  for (const Module& module : modules) {
    if (!survey.archs.contains(module.arch)) continue;
    survey.ceiling =
        std::max(survey.ceiling, hardware_limit(resource.id, module.arch, module.toolkit));
    if (!resource.per_kernel()) include("", figure_of(module, resource.id));
    for (const Kernel& kernel : module.kernels) {
      if (resource.per_kernel() && !kernel.origin.toolkit)
        include(glob_for(kernel.name), figure_to_allow(kernel, resource.id));
    }
  }
  return survey;
}

/// Returns the figure that all but the outliers stay within. They are at most three, are in the
/// minority, and take at least twice as much.
Size ordinary_figure(const Survey& survey) {
  std::vector<Size> figures;
  for (const auto& [glob, figure] : survey.most) {
    if (!survey.unbounded.contains(glob)) figures.push_back(figure);
  }
  if (figures.empty()) return 0;
  std::ranges::sort(figures, std::greater{});
  for (std::size_t outliers = std::min<std::size_t>(3, figures.size() / 2); outliers > 0;
       --outliers) {
    if (figures[outliers - 1] > 0 && figures[outliers - 1] >= 2 * figures[outliers])
      return figures[outliers];
  }
  return figures.front();
}

}  // namespace

std::vector<Words> suggested_calls(const Measured& measured) {
  std::set<Arch> all_archs;
  for (const Module& module : measured.modules) all_archs.insert(module.arch);
  const std::set<std::string> exempt = survey_of(measured.modules, info(Resource::stack)).unbounded;
  // Each key is the start of a call, and its value the limits. Those for all kernels sort first.
  std::map<std::pair<std::string, Words>, Words> limits;
  for (const std::string& glob : exempt) limits[{glob, {}}] = {"EXEMPT"};
  for (const Resource resource : suggested_resources) {
    const Survey survey = survey_of(measured.modules, info(resource));
    if (survey.most.empty()) continue;
    Words archs;
    if (survey.archs != all_archs) archs.emplace_back("ARCHS");
    for (const Arch& arch : archs.empty() ? std::set<Arch>{} : survey.archs)
      archs.push_back(arch.name());
    const auto add = [&](const std::string& glob, Size used) {
      append(limits[{glob, archs}],
             {std::string(info(resource).keyword), with_headroom(resource, used, survey.ceiling)});
    };
    const Size ordinary = ordinary_figure(survey);
    add("", ordinary);
    for (const auto& [glob, figure] : survey.most) {
      if (!survey.unbounded.contains(glob) && (figure > ordinary || exempt.contains(glob)))
        add(glob, figure);
    }
  }
  std::vector<Words> calls;
  for (auto& [narrowing, words] : limits) {
    Words& call =
        calls.emplace_back(narrowing.first.empty() ? Words{} : Words{"KERNELS", narrowing.first});
    append(call, narrowing.second);
    append(call, std::move(words));
  }
  return calls;
}

std::string call_text(const std::string& target, const Words& arguments) {
  std::string text = "cuda_budget(" + target;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_glob = i > 0 && arguments[i - 1] == "KERNELS";
    text += is_glob ? formatted(" \"{}\"", arguments[i]) : " " + arguments[i];
  }
  return text + ")\n";
}

}  // namespace cuda_budget
