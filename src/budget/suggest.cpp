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

/// What CMake or the grammar would read in its own way becomes a `?`.
std::string with_wildcards_for(std::string_view signs, std::string glob) {
  std::ranges::replace_if(
      glob,
      [&](char c) {
        return contains(signs, std::string_view(&c, 1)) || static_cast<unsigned char>(c) < ' ';
      },
      '?');
  if (is_keyword(glob)) glob.back() = '?';
  return glob;
}

constexpr std::string_view signs_of_cmake = "\"\\$;[]@";

/// One glob stands for all instances of a template.
std::string glob_for(const std::string& name) {
  const auto open = name.find('<');
  std::string glob = with_any_tags(name.substr(0, open)) + (open == std::string::npos ? "" : "<*>");
  if (!glob_matches(glob, name)) glob.pop_back();
  return with_wildcards_for(signs_of_cmake, glob);
}

std::string with_headroom(Resource resource, Size used, std::optional<Size> ceiling) {
  constexpr Size kib = 1024;
  const bool per_thread = resource == Resource::stack || resource == Resource::spills;
  // Registers are granted in eights. No stack and no spills is worth keeping as it is.
  Size step = per_thread && used < 4 * kib ? 16 : kib;
  if (resource == Resource::regs) step = 8;
  Size limit = round_up(used + (used + 9) / 10, step);
  // Up to 32 registers cost no occupancy on any GPU, so a lower limit would guard nothing.
  if (!per_thread) limit = std::max(limit, resource == Resource::regs ? 32 : step);
  limit = std::max(used, std::min(limit, ceiling.value_or(limit)));
  const bool in_kib = info(resource).scale == Scale::bytes && limit > 0 && limit % kib == 0;
  return in_kib ? formatted("{}K", limit / kib) : std::to_string(limit);
}

/// What is known of one resource over the whole target.
struct Survey {
  std::set<Arch> archs;  ///< Every figure on these is known.
  /// The figure of each kernel, under its glob. A module's figure has an empty name and glob.
  std::map<std::string, std::map<std::string, Size>> most;
  std::set<std::string> unbounded;
  std::optional<Size> ceiling;
};

bool is_measured(const Module& module, const ResourceInfo& resource) {
  if (!resource.per_kernel()) return figure_of(module, resource.id) != Figure{};
  return !hides_kernels(module.code) &&
         std::ranges::all_of(module.kernels, [&](const Kernel& kernel) {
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
  const auto include = [&](const std::string& name, const Figure& figure) {
    const std::string glob = name.empty() ? "" : glob_for(name);
    if (figure.unbounded) survey.unbounded.insert(glob);
    Size& most = survey.most[glob][name];
    most = std::max(most, figure.value.value_or(0));
  };
  for (const Module& module : modules) {
    if (!survey.archs.contains(module.arch)) continue;
    survey.ceiling =
        std::max(survey.ceiling, hardware_limit(resource.id, module.arch, module.toolkit));
    if (!resource.per_kernel()) include("", figure_of(module, resource.id));
    for (const Kernel& kernel : module.kernels) {
      if (resource.per_kernel() && !kernel.origin.toolkit)
        include(kernel.name, figure_to_allow(kernel, resource.id));
    }
  }
  return survey;
}

/// Returns the figure that all but the outliers stay within. They are at most `most_outliers`, are
/// in the minority, and take at least twice as much.
Size ordinary_figure(std::vector<Size> figures, std::size_t most_outliers) {
  if (figures.empty()) return 0;
  std::ranges::sort(figures, std::greater{});
  for (std::size_t outliers = std::min(most_outliers, figures.size() / 2); outliers > 0;
       --outliers) {
    if (figures[outliers - 1] > 0 && figures[outliers - 1] >= 2 * figures[outliers])
      return figures[outliers];
  }
  return figures.front();
}

/// The figure of a template, and those of its instances that are far heavier.
struct TemplateFigures {
  Size ordinary = 0;
  std::map<std::string, Size> outliers = {};  ///< By their globs.
};

TemplateFigures figures_of_template(const std::map<std::string, Size>& instances) {
  constexpr std::size_t longest_name = 100;
  std::vector<Size> figures;
  for (const auto& [name, figure] : instances) figures.push_back(figure);
  TemplateFigures result{ordinary_figure(figures, 8)};
  for (const auto& [name, figure] : instances) {
    if (figure <= result.ordinary) continue;
    // A name that is long, or that changes with the architectures, makes no lasting rule.
    if (name.size() > longest_name || without_version_tags(name) != name)
      return {std::ranges::max(figures)};
    result.outliers[with_wildcards_for("*", with_wildcards_for(signs_of_cmake, name))] = figure;
  }
  return result;
}

/// Each key is the start of a call, and its value the limits. Later calls win, so those for all
/// kernels sort first, and those for single instances last.
using LimitsByCall = std::map<std::tuple<bool, std::string, Words>, Words>;

void add_limits(Resource resource, const Survey& survey, const Words& archs,
                const std::set<std::string>& exempt, LimitsByCall& limits) {
  // Returns the limit, and writes it unless an earlier call has set the same.
  const auto add = [&](bool is_instance, const std::string& glob, Size used,
                       const std::string& earlier) {
    std::string limit = with_headroom(resource, used, survey.ceiling);
    if (limit != earlier)
      append(limits[{is_instance, glob, archs}], {std::string(info(resource).keyword), limit});
    return limit;
  };
  std::map<std::string, TemplateFigures> templates;
  std::vector<Size> figures;
  for (const auto& [glob, instances] : survey.most) {
    if (!survey.unbounded.contains(glob))
      figures.push_back((templates[glob] = figures_of_template(instances)).ordinary);
  }
  const Size ordinary = ordinary_figure(figures, 3);
  const std::string general = add(false, "", ordinary, "");
  for (const auto& [glob, own] : templates) {
    const bool is_exempt = exempt.contains(glob);
    const std::string limit = own.ordinary > ordinary || is_exempt
                                  ? add(false, glob, own.ordinary, is_exempt ? "" : general)
                                  : general;
    for (const auto& [instance, figure] : own.outliers) {
      if (figure > ordinary || is_exempt) add(true, instance, figure, limit);
    }
  }
}

}  // namespace

std::vector<Words> suggested_calls(const Measured& measured) {
  std::set<Arch> all_archs;
  for (const Module& module : measured.modules) all_archs.insert(module.arch);
  const std::set<std::string> exempt = survey_of(measured.modules, info(Resource::stack)).unbounded;
  LimitsByCall limits;
  for (const std::string& glob : exempt) limits[{false, glob, {}}] = {"EXEMPT"};
  for (const Resource resource : suggested_resources) {
    const Survey survey = survey_of(measured.modules, info(resource));
    if (survey.most.empty()) continue;
    Words archs;
    if (survey.archs != all_archs) archs.emplace_back("ARCHS");
    for (const Arch& arch : archs.empty() ? std::set<Arch>{} : survey.archs)
      archs.push_back(arch.name());
    add_limits(resource, survey, archs, exempt, limits);
  }
  std::vector<Words> calls;
  for (auto& [start, words] : limits) {
    const auto& [is_instance, glob, archs] = start;
    Words& call = calls.emplace_back(glob.empty() ? Words{} : Words{"KERNELS", glob});
    append(call, archs);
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
