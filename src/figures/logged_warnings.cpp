#include "figures/logged_warnings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/lists.hpp"

namespace cuda_budget {
namespace {

void add_warning(Function& function, const PerfWarning& warning) {
  if (function.perf_warnings && !is_among(warning, *function.perf_warnings)) {
    function.perf_warnings->push_back(warning);
  }
}

/// ptxas warns once for each function whose `setmaxnreg` it ignores, and names none. Those are the
/// functions that have one in their PTX and none in their machine code.
void apply_unnamed(Image& image, const std::vector<PerfWarning>& warnings, const Image* ptx) {
  std::set<std::string_view> asking;
  for (const Function& function : (ptx != nullptr ? *ptx : image).functions) {
    // Without PTX any function may have asked. In a whole program, a kernel holds its callees.
    if (ptx == nullptr || function.sets_registers ||
        (!image.relocatable && reaches_setmaxnreg(*ptx, function))) {
      asking.insert(function.mangled);
    }
  }
  std::vector<Function*> suspects;
  for (Function& function : image.functions) {
    const bool kept = image.code == Code::machine && function.sets_registers;
    if (function.defined && !kept && asking.contains(function.mangled)) {
      suspects.push_back(&function);
    }
  }
  // Where the reasons differ, nothing tells which is whose.
  const bool alike = std::ranges::count(warnings, warnings.front()) == std::ssize(warnings);
  for (Function* suspect : suspects) {
    PerfWarning warning = warnings.front();
    if (!alike) warning.text = "'setmaxnreg' ignored";
    if (suspects.size() <= warnings.size()) warning.function = suspect->mangled;
    add_warning(*suspect, warning);
  }
}

}  // namespace

const Image* ptx_of(const std::vector<Image>& images, const Image& cubin) {
  const auto found = std::ranges::find_if(images, [&](const Image& image) {
    return image.code == Code::ptx && image.arch == cubin.arch;
  });
  return found == images.end() ? nullptr : &*found;
}

bool reaches_setmaxnreg(const Image& ptx, const Function& function) {
  std::set<Index> seen;
  for (std::vector<const Function*> queue{&function}; !queue.empty();) {
    const Function& next = *queue.back();
    queue.pop_back();
    if (next.sets_registers) return true;
    for (const Index callee : next.calls) {
      if (seen.insert(callee).second) queue.push_back(&ptx.functions[callee]);
    }
  }
  return false;
}

void apply_warnings(Image& image, const PtxasRun& run, const Image* ptx) {
  if (!run.perf_warnings) return;
  std::multimap<std::string_view, const PerfWarning*> named;
  std::vector<PerfWarning> unnamed;
  std::vector<PerfWarning> of_flags;
  for (const PerfWarning& warning : *run.perf_warnings) {
    if (warning.function) {
      named.emplace(*warning.function, &warning);
    } else {
      (warning.kind == PerfWarningKind::register_cap_ignored ? of_flags : unnamed)
          .push_back(warning);
    }
  }
  for (Function& function : image.functions) {
    function.perf_warnings.emplace();
    const auto add_those_of = [&](std::string_view name) {
      for (auto [entry, end] = named.equal_range(name); entry != end; ++entry) {
        add_warning(function, *entry->second);
      }
    };
    add_those_of(function.mangled);
    for (PerfWarning warning : of_flags) {
      warning.function = function.mangled;
      if (function.kernel) add_warning(function, warning);
    }
    for (const EmbeddedCallee& callee : function.embedded) add_those_of(callee.mangled);
  }
  if (!unnamed.empty()) apply_unnamed(image, unnamed, ptx);
}

}  // namespace cuda_budget
