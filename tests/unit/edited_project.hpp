// A project in outline, whose figures are made by hand. Tests edit it as a team would.
#pragma once

#include <map>

#include <fmt/format.h>

#include "budget/baseline.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {

struct OutlinedKernel {
  /// `@` stands for CUB's tag, and `#` for the next lambda's number.
  std::string name;
  Size registers = 8;
  Size stack = 0;
  std::string code = "0000";  ///< The checksum of a lambda's machine code.
};

struct OutlinedFile {
  std::string path;
  std::vector<OutlinedKernel> kernels = {};
  std::vector<std::pair<std::string, Size>> tables = {};
};

struct OutlinedProject {
  std::vector<OutlinedFile> files;
  std::vector<Arch> archs = {{80}};

  /// Each file is a module. Its tables lie in their order, and one of even size is aligned to 8.
  [[nodiscard]] Measured measured() const {
    const Module blank = sample_target().modules.front();
    std::string tag = "CUB_300001_SM";
    for (const Arch& arch : archs) tag += fmt::format("_{}0", arch.number);
    Measured result;
    result.target = "app";
    for (const OutlinedFile& file : files) {
      for (const Arch& arch : archs) result.modules.push_back(module_of(file, arch, tag, blank));
    }
    return result;
  }

  [[nodiscard]] std::string baseline(const std::string& earlier = {}) const {
    Snapshot snapshot = baseline_of(measured(), {}, {});
    if (!earlier.empty()) snapshot.arch_groups = parse_snapshot(earlier, "base.json").arch_groups;
    return to_baseline_file(snapshot);
  }

  [[nodiscard]] Report against(const std::string& baseline_text,
                               const Words& calls = {"BASELINE base.json"}) const {
    Criteria criteria = criteria_from(calls);
    criteria.baselines.read["base.json"] = parse_snapshot(baseline_text, "base.json");
    const Measured figures = measured();
    return explain(figures, judge(figures, criteria), {});
  }

 private:
  static Module module_of(const OutlinedFile& file, const Arch& arch, const std::string& tag,
                          Module module) {
    const Origin origin{Location{file.path}, {file.path + ".o"}, {}, false};
    module.part = {{file.path}};
    module.arch = arch;
    module.id = {"app", module.part, arch};
    module.kind = ModuleKind::whole_program;
    module.units.emplace_back().origin = origin;
    module.constant = {};
    Size end = 0;
    for (const auto& [name, bytes] : file.tables) {
      const Size offset = round_up(end, bytes % 2 == 0 ? 8 : 1);
      module.constant.padding += offset - end;
      end = offset + bytes;
      Symbol& symbol = module.constant.symbols.emplace_back();
      symbol.name = symbol.mangled = name;
      symbol.bytes = bytes;
      symbol.origin = origin;
    }
    module.constant.used = end;
    Kernel kernel = module.kernels.front();
    module.kernels.clear();
    Size lambdas = 0;
    for (const OutlinedKernel& outline : file.kernels) {
      const bool is_lambda = contains(outline.name, "#");
      lambdas += is_lambda ? 1 : 0;
      kernel.name = kernel.mangled =
          replace_all(replace_all(outline.name, "@", tag), "#", fmt::format("#{}", lambdas));
      kernel.origin = origin;
      kernel.registers = outline.registers + (arch.number == 80 ? 0 : 2);
      kernel.stack = outline.stack;
      kernel.max_threads_per_block = outline.registers > 64 ? 768 : 1024;
      kernel.code_checksum = is_lambda ? outline.code : "";
      module.kernels.push_back(kernel);
    }
    return module;
  }
};

}  // namespace cuda_budget
